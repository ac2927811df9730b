package interior

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
	"github.com/descent/descent/train/internal/minimize"
)

// Step implements [minimize.Method]. It gives up if the graph's loss is not the one that the kinks make.
func (m *Method) Step(s *minimize.State) bool {
	const toBoundary = 0.9995 // of the way: the distances must stay positive
	factor, imbalance, pull := m.equations()
	if m.ctx.Err() != nil {
		return false
	}

	// Mehrotra's predictor aims at products of zero. How far it gets says what to aim the real step at.
	solve := func(right []float64) []float64 {
		right = slices.Clone(right)
		factor.Solve(right)
		return right
	}
	predicted := solve(pull)
	n := len(m.w)
	primal, dual, sums := m.steps(predicted, 0, false)
	left := m.gapAfter(primal, dual, sums) / m.gap
	aim := left * left * left * m.gap / (2 * max(m.kinks, 1))
	floats.AddScaled(pull, aim, sums[gapTerms:][:n])
	floats.Add(pull, sums[gapTerms+n:])
	step := solve(pull)
	primal, dual, _ = m.steps(step, aim, true)
	primal, dual = min(1, toBoundary*primal), min(1, toBoundary*dual)
	if !basic.AllFinite(step) || m.ctx.Err() != nil {
		return false
	}

	floats.AddScaled(m.w, primal, step)
	loss, size := m.advance(primal, dual)
	if sound := m.review(s, loss, size, imbalance); sound || m.keepsAll {
		return sound
	}
	m.keepsAll = true
	m.begin(s)
	return m.Step(s)
}

// review moves the state to the new weights, and decides whether they have converged. It takes the loss
// that they should have, the size of its terms, and how far the slopes were from balancing before the step.
func (m *Method) review(s *minimize.State, loss, size, imbalance float64) (sound bool) {
	const (
		rounding = 1e-8  // of that size: far more than the steps can have gathered
		balanced = 1e-9  // of the most that the slopes could add up to
		finest   = 1e-15 // of that size
	)
	before := slices.Clone(s.W)
	if s.MoveTo(m.w); !(math.Abs(s.Loss-loss) <= rounding*(size+math.Abs(m.constant)+math.Abs(loss))) {
		s.MoveTo(before)
		return false
	}
	// A loss of next to nothing is held to a share of where it began.
	goal := m.tol * max(math.Abs(s.Loss), 1e-3*math.Abs(s.Start-s.Loss))
	if m.gap > max(goal, finest*size) || imbalance > balanced {
		return true
	}
	m.converged = true

	// A weight whose kink in the penalty holds it is left a hair from zero.
	exact, reached := slices.Clone(m.w), s.Loss
	for j, strength := range m.penalty.sizes {
		if strength > 0 && strength*math.Abs(exact[j]) <= m.gap {
			exact[j] = 0
		}
	}
	if !slices.Equal(exact, m.w) {
		if s.MoveTo(exact); s.Exceeds(reached + goal) {
			s.MoveTo(m.w)
		}
	}
	return true
}

// equations returns Newton's for the predictor's step of the weights: their factored matrix, and their right side.
// It also returns how far the slopes are from balancing.
func (m *Method) equations() (factor *cholesky.Factor, imbalance float64, right []float64) {
	n := len(m.w)
	sums := m.sum(n*n+2*n, func(p *part, sums []float64, room *kernel.Matrix) {
		slopes, pulls := room.Col(0), room.Col(1)
		for i, q := range p.pairs {
			p.stiffness[i] = q.toRight * q.toLeft / (q.above*q.toLeft + q.below*q.toRight)
			slopes[i], pulls[i] = p.kinks[i].left+q.toLeft, p.stiffness[i]*(q.below-q.above)
		}
		p.addTransposed(sums[n*n:], room.Block(0, 0, room.Rows, 2))
		weighted := room.Block(0, 0, room.Rows, n)
		kernel.Times.Apply(&weighted, &p.x, kernel.Column(p.stiffness))
		kernel.UpperDotsAdd(&kernel.Matrix{Data: sums, Rows: n, Cols: n, Stride: n}, &p.x, &weighted)
	})
	gradient, right := sums[n*n:][:n], sums[n*n+n:]
	floats.Add(gradient, m.linear)
	floats.Add(gradient, times(m.penalty.quadratic, m.w))
	floats.Sub(right, gradient)
	matrix := mat.NewSymDense(n, nil)
	for j := range n {
		for i, v := range sums[j*n:][:j+1] {
			matrix.SetSym(i, j, v+m.penalty.quadratic.At(i, j))
		}
		// A faint pull towards zero, which fades with the products, keeps weights from running off where the loss is level.
		faint := m.gap / max(m.kinks, 1) / (100 * m.units[j] * m.units[j])
		matrix.SetSym(j, j, matrix.At(j, j)+faint)
		right[j] -= faint * m.w[j]
		imbalance = max(imbalance, math.Abs(gradient[j])/m.balance[j])
	}
	return cholesky.New(matrix, 0, nil), imbalance, right
}

// gapTerms is how many sums give the gap after a step of any lengths.
const gapTerms = 4

func (m *Method) gapAfter(primal, dual float64, sums []float64) float64 {
	return sums[0] + primal*sums[1] + dual*sums[2] + primal*dual*sums[3]
}

// steps finds each pair's step from that of the weights, and how far the two halves of all of them can go.
// The corrector aims at some product, and allows for the predictor's steps. The predictor's sums end with what
// that adds to the right side of the equations: for each unit of the aim, and for its steps.
func (m *Method) steps(step []float64, aim float64, corrects bool) (primal, dual float64, sums []float64) {
	var mutex sync.Mutex
	primal, dual = 2, 2
	sums = m.sum(gapTerms+2*len(step), func(p *part, sums []float64, room *kernel.Matrix) {
		var gap [gapTerms]float64
		mostPrimal, mostDual := 2.0, 2.0
		moves, perAim, perSteps := p.times(step, room), room.Col(1), room.Col(2)
		for i, q := range p.pairs {
			inverse := 1 / (q.toRight * q.toLeft)
			overRight, overLeft := q.toLeft*inverse, q.toRight*inverse
			// These are the steps of the two parts of r if the slope stays as it is.
			up, down := -q.above, -q.below
			if d := p.steps[i]; corrects {
				up, down = up+(aim-d.above*d.toRight)*overRight, down+(aim-d.below*d.toLeft)*overLeft
			}
			rise := p.stiffness[i] * (moves[i] - up + down)
			d := pair{up + q.above*rise*overRight, down - q.below*rise*overLeft, -rise, rise}
			p.steps[i] = d
			if q.above+mostPrimal*d.above < 0 {
				mostPrimal = -q.above / d.above
			}
			if q.below+mostPrimal*d.below < 0 {
				mostPrimal = -q.below / d.below
			}
			if room := min(q.toRight-mostDual*rise, q.toLeft+mostDual*rise); room < 0 {
				mostDual += room / math.Abs(rise)
			}
			gap[0] += q.above*q.toRight + q.below*q.toLeft
			gap[1] += d.above*q.toRight + d.below*q.toLeft
			gap[2] += (q.below - q.above) * rise
			gap[3] += (d.below - d.above) * rise
			perAim[i], perSteps[i] = p.stiffness[i]*(overRight-overLeft), p.stiffness[i]*rise*(d.above*overRight+d.below*overLeft)
		}
		floats.Add(sums[:gapTerms], gap[:])
		if !corrects {
			p.addTransposed(sums[gapTerms:], room.Block(0, 1, room.Rows, 2))
		}
		mutex.Lock()
		defer mutex.Unlock()
		primal, dual = min(primal, mostPrimal), min(dual, mostDual)
	})
	if !corrects {
		primal, dual = min(primal, 1), min(dual, 1)
	}
	return primal, dual, sums
}
