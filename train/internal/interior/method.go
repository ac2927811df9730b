package interior

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/minimize"
)

// Each kink's r is split into the parts above and below zero, and has a slope between its left and right
// ones. At the optimum the slopes balance, and a kink's slope is its right one if r is above zero, and its
// left one if r is below. The method keeps all four distances positive, and drives their products to zero.

// A pair is one kink's part of the iterate.
type pair struct {
	above, below    float64 // r is the first less the second
	toRight, toLeft float64 // the distances of the slope from its limits
}

// A part is a tile with its pairs, and the step for them.
type part struct {
	tile
	pairs, steps []pair
	stiffness    []float64 // how fast each slope changes with its r, in Newton's equations
}

// A Method is the [minimize.Method] that takes the steps, and the [minimize.Stopper] that knows when they are enough.
type Method struct {
	ctx     context.Context
	loss    *Loss
	penalty *penalty
	tol     float64
	// keepsAll says that no kink may be dropped, since one that was has turned out to matter.
	keepsAll bool

	groups   [][]part // each is summed by one goroutine, in order
	kinks    float64
	linear   []float64 // the slope of all that has no kink, or whose kink was dropped
	constant float64   // of the loss
	units    []float64 // of the weights
	balance  []float64 // for each weight, the size that the sum of the slopes can have

	w         []float64
	gap       float64 // the sum of the products, by which the loss may exceed its least
	converged bool
}

// New returns the method that goes on from a state, or nil if the penalty does not suit it.
func New(ctx context.Context, l *Loss, s *minimize.State, tol float64) (m *Method, err error) {
	m = &Method{ctx: ctx, loss: l, tol: tol}
	if m.penalty, err = l.findPenalty(ctx); m.penalty == nil {
		return nil, err
	}
	m.begin(s)
	return m, nil
}

// sum calls add on every part, with room for a few columns and for its rows of X. It adds up the sums that they leave.
func (m *Method) sum(size int, add func(p *part, sums []float64, room *kernel.Matrix)) []float64 {
	const spareColumns = 3
	all := kernel.New(size, len(m.groups))
	basic.InChunks(len(m.groups), 1, func(k, _ int) {
		room, _ := rooms.Get().(*kernel.Matrix)
		if room == nil || room.Cols < len(m.w)+spareColumns {
			room = new(kernel.New(tileRows, len(m.w)+spareColumns))
		}
		defer rooms.Put(room)
		for i := range m.groups[k] {
			if p := &m.groups[k][i]; len(p.kinks) > 0 && m.ctx.Err() == nil {
				add(p, all.Col(k), new(room.Block(0, 0, len(p.kinks), len(m.w)+spareColumns)))
			}
		}
	})
	for k := 1; k < all.Cols; k++ {
		floats.Add(all.Col(0), all.Col(k))
	}
	return all.Col(0)
}

var rooms sync.Pool

// times returns X·v for a part, in the first column of room.
func (p *part) times(v []float64, room *kernel.Matrix) []float64 {
	kernel.Mul(kernel.Column(room.Col(0)), &p.x, kernel.Column(v))
	return room.Col(0)
}

// addTransposed adds to sums Xᵀ times each of some columns.
func (p *part) addTransposed(sums []float64, columns kernel.Matrix) {
	kernel.DotsAdd(&kernel.Matrix{Data: sums, Rows: p.x.Cols, Cols: columns.Cols, Stride: p.x.Cols}, &p.x, &columns)
}

// begin puts each slope in the middle of its range, and each r as far from zero as the products are to be.
func (m *Method) begin(s *minimize.State) {
	const mostGroups = 8
	var parts []part
	m.kinks, m.w, m.units, m.balance = 0, slices.Clone(s.W), slices.Clone(m.loss.graph.Scales()), make([]float64, len(s.W))
	for _, t := range slices.Concat(m.loss.tiles, m.penalty.tiles()) {
		count := len(t.kinks)
		parts, m.kinks = append(parts, part{t, make([]pair, count), make([]pair, count), make([]float64, count)}), m.kinks+float64(count)
	}
	m.groups = slices.Collect(slices.Chunk(parts, basic.CeilDiv(len(parts), mostGroups)))
	m.linear = floats.AddTo(make([]float64, len(s.W)), m.loss.linear, m.penalty.linear)

	sums := m.sum(4, func(p *part, sums []float64, room *kernel.Matrix) {
		for i, z := range p.times(m.w, room) {
			k := p.kinks[i]
			r, half := z-k.place, (k.right-k.left)/2
			p.pairs[i] = pair{max(r, 0), max(-r, 0), half, half}
			sums[0], sums[1], sums[2] = sums[0]+k.value(r), sums[1]+half*math.Abs(r), sums[2]+half
		}
	})
	m.constant = s.Loss - sums[0] - m.smooth()
	distance := cmp.Or(sums[1]/sums[2], 1)
	for j, scale := range m.units {
		m.balance[j], m.units[j] = sums[2]/scale, scale*distance
	}
	product := distance * sums[2] / m.kinks
	m.sum(1, func(p *part, _ []float64, _ *kernel.Matrix) {
		for i, q := range p.pairs {
			shift := product / q.toLeft
			p.pairs[i].above, p.pairs[i].below = q.above+shift, q.below+shift
		}
	})
	m.gap = 2 * (sums[1]/2 + product*m.kinks)
}

// smooth returns the part of the loss that changes with the weights, and has no kinks.
func (m *Method) smooth() float64 {
	return floats.Dot(m.w, times(m.penalty.quadratic, m.w))/2 + floats.Dot(m.linear, m.w)
}

func (k kink) value(r float64) float64 { return max(k.left*r, k.right*r) }

// Check implements [minimize.Stopper].
func (m *Method) Check(*minimize.State) minimize.Reason {
	if m.converged {
		return minimize.Converged
	}
	return minimize.Continue
}
