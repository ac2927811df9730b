package lstsq

import (
	"context"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// panelColumns is how many reflections are gathered before they are applied to the
// other columns, as matrix products.
const panelColumns = 24

// A panel is a run of reflections of the rows from top on. Together they are
// I + u·mix·uᵀ (Schreiber and Van Loan's compact form).
type panel struct {
	top    int
	u, mix kernel.Matrix
}

// newPanel returns one with no reflections, for columns of the given length.
func newPanel(top, rows int) *panel {
	p := &panel{top, kernel.New(rows-top, panelColumns), kernel.New(panelColumns, panelColumns)}
	p.restart(top)
	return p
}

// restart forgets the reflections. The next ones may be of fewer rows.
func (p *panel) restart(top int) {
	clear(p.u.Data[:p.u.Cols*p.u.Stride])
	p.top, p.u.Rows, p.u.Cols = top, 0, 0
}

// eliminate adds the reflection that makes col zero below row k, and applies it to
// col. The earlier ones must have been applied already.
func (p *panel) eliminate(col []float64, k int) {
	end := len(col)
	for end > k+1 && col[end-1] == 0 {
		end--
	}
	if end == k+1 {
		return
	}
	n := p.u.Cols
	p.u.Rows, p.u.Cols = max(p.u.Rows, end-p.top), n+1
	u := p.u.Col(n)[k-p.top:]
	copy(u, col[k:end])
	beta, tau := householder(u[0], u[1:], col[k:]) // col has been copied, so it can be scratch
	u[0], col[k] = 1, beta
	clear(col[k+1 : end])

	var dots [panelColumns]float64
	earlier := p.u.Block(k-p.top, 0, len(u), n)
	kernel.DotsAdd(kernel.Column(dots[:n]), &earlier, kernel.Column(u))
	extendMix(&p.mix, dots[:n], tau)
}

// extendMix adds a row to a compact form, for a reflection that has the given
// products with the earlier ones.
func extendMix(mix *kernel.Matrix, dots []float64, tau float64) {
	n := len(dots)
	for i := range n {
		sum := 0.0
		for k, m := range mix.Col(i)[i:n] {
			sum += m * dots[i+k]
		}
		mix.Col(i)[n] = -tau * sum
	}
	mix.Col(n)[n] = -tau
}

// The two directions in which reflections can be applied.
const (
	forward  kernel.Form = 0
	backward             = kernel.TransposeA
)

// apply reflects the columns of a.
func (p *panel) apply(a *kernel.Matrix, direction kernel.Form) {
	n := p.u.Cols
	if n == 0 {
		return
	}
	room := newTile(2*panelColumns, stripColumns)
	defer tiles.Put(room)
	mix := p.mix.Block(0, 0, n, n)
	for j := 0; j < a.Cols; j += stripColumns {
		strip := a.Block(p.top, j, p.u.Rows, min(stripColumns, a.Cols-j))
		dots, update := room.Block(0, 0, n, strip.Cols), room.Block(panelColumns, 0, n, strip.Cols)
		kernel.Product(&dots, &p.u, &strip, kernel.TransposeA)
		kernel.Product(&update, &mix, &dots, direction)
		kernel.MulAdd(&strip, &p.u, &update)
	}
}

// applyFrom reflects the columns of a from the given one on, on all cores.
func (p *panel) applyFrom(a *kernel.Matrix, first int) {
	const work = 1 << 15 // numbers, to repay waking a core
	if p.u.Cols == 0 {
		return
	}
	// So many columns repay making mix·uᵀ, which spares them all the dot products.
	n, rows := p.u.Cols, p.u.Rows
	mix, mixed := p.mix.Block(0, 0, n, n), kernel.New(n, rows)
	kernel.Product(&mixed, &mix, &p.u, kernel.TransposeB)
	basic.InChunks(a.Cols-first, stripColumns*basic.CeilDiv(work, stripColumns*rows), func(lo, hi int) {
		room := newTile(panelColumns, stripColumns)
		defer tiles.Put(room)
		for j := lo; j < hi; j += stripColumns {
			strip := a.Block(p.top, first+j, rows, min(stripColumns, hi-j))
			update := room.Block(0, 0, n, strip.Cols)
			kernel.Mul(&update, &mixed, &strip)
			kernel.MulAdd(&strip, &p.u, &update)
		}
	})
}

// A rotation is an orthogonal change of the weights. With no panels it is none.
type rotation []*panel

// apply rotates each column of weights.
func (r rotation) apply(weights *kernel.Matrix) {
	for _, p := range r {
		p.apply(weights, forward)
	}
}

// undo is the inverse of apply.
func (r rotation) undo(weights *kernel.Matrix) {
	for _, p := range slices.Backward(r) {
		p.apply(weights, backward)
	}
}

// wide reports whether there are more features than rows.
func (f *Factor) wide() bool { return f.set.Cols() > f.set.Rows() }

// narrow returns a rotation of the features' weights after which only as many of
// them as there are rows bear on the predictions, and what it makes of f.r without
// the others. A ridge penalty is the same in any rotation.
func (f *Factor) narrow(ctx context.Context) (rotation, kernel.Matrix, error) {
	n := f.r.Rows
	design, a := f.r.Block(0, 0, n, f.cols), kernel.New(f.cols, n)
	kernel.Transpose(&a, &design)
	var r rotation
	for j := 0; j < n && ctx.Err() == nil; j += panelColumns {
		p, end := newPanel(f.first+j, a.Rows), min(n, j+panelColumns)
		for k := j; k < end; k++ {
			p.apply(kernel.Column(a.Col(k)), forward)
			p.eliminate(a.Col(k), f.first+k)
		}
		p.applyFrom(&a, end)
		r = append(r, p)
	}
	narrow, kept := kernel.New(n, f.first+n+1), a.Block(0, 0, f.first+n, n)
	design = narrow.Block(0, 0, n, kept.Rows)
	kernel.Transpose(&design, &kept)
	copy(narrow.Col(kept.Rows), f.r.Col(f.cols))
	return r, narrow, ctx.Err()
}
