package minimize

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/lstsq"
)

// Squares describes a loss that is Factor times the sum of the squares of Rows
// residuals. Its curvature is then taken from their Jacobian J, as 2·Factor·JᵀJ
// (Gauss and Newton). Factoring J keeps twice the digits that a Hessian would.
//
// It serves one goroutine, since every state that uses it shares its memory.
type Squares struct {
	Rows      int
	Factor    float64
	Residuals func(r, w []float64) error
	// Jacobian fills in a column for each weight.
	Jacobian func(j *kernel.Matrix, w []float64) error

	table kernel.Matrix // [J r], and a spare column
	pull  []float64     // Jᵀr
	at    []float64     // the weights that they are for
}

// tabulate returns J and r at w.
func (s *State) tabulate(w []float64) (jacobian kernel.Matrix, r []float64) {
	q, n := s.function.Squares, len(w)
	if q.table.Data == nil {
		q.table = kernel.New(q.Rows, n+2)
	}
	jacobian, r = q.table.Block(0, 0, q.Rows, n), q.table.Col(n)
	if slices.Equal(q.at, w) {
		return jacobian, r
	}
	q.at = append(q.at[:0], w...)
	s.fail(q.Residuals(r, w))
	s.fail(q.Jacobian(&jacobian, w))
	q.pull = project(&jacobian, r)
	if !basic.AllFinite(q.pull) && basic.AllFinite(r) {
		for j, pull := range q.pull {
			if !basic.Finite(pull) {
				s.mendColumn(j, w)
			}
		}
		q.pull = project(&jacobian, r)
	}
	return jacobian, r
}

// project returns Jᵀv.
func project(jacobian *kernel.Matrix, v []float64) []float64 {
	product := make([]float64, jacobian.Cols)
	kernel.DotsAdd(kernel.Column(product), jacobian, kernel.Column(v))
	return product
}

// mendColumn takes differences for the rows that have a residual but no slope. They
// have passed through an infinity, as 1/(1 + half/dose) does at a dose of zero.
func (s *State) mendColumn(j int, w []float64) {
	const share = 1e-5 // about the cube root of the rounding
	q, moved := s.function.Squares, slices.Clone(w)
	above, below, h := q.spare(), make([]float64, q.Rows), share*cmp.Or(math.Abs(w[j]), 1)
	moved[j] = w[j] + h
	s.fail(q.Residuals(above, moved))
	moved[j] = w[j] - h
	s.fail(q.Residuals(below, moved))
	for i, slope := range q.table.Col(j) {
		if math.IsNaN(slope) {
			q.table.Col(j)[i] = (above[i] - below[i]) / (2 * h)
		}
	}
}

func (q *Squares) spare() []float64 { return q.table.Col(q.table.Cols - 1) }

// clearlyHigher reports whether the residuals alone, which cost much less than a
// gradient, show the loss at w to be above the current one.
func (s *State) clearlyHigher(w []float64) bool {
	q := s.function.Squares
	if q == nil || q.table.Data == nil {
		return false
	}
	s.fail(q.Residuals(q.spare(), w))
	return !s.noHigher(q.Factor*floats.Dot(q.spare(), q.spare()), s.Loss)
}

// evalSquares is the Eval of a function that has only Squares.
func (s *State) evalSquares(gradient, w []float64) (float64, error) {
	q := s.function.Squares
	_, r := s.tabulate(w)
	floats.ScaleTo(gradient, 2*q.Factor, q.pull)
	return q.Factor * floats.Dot(r, r), nil
}

// linearise returns the triangle R of [J r] at w, or nil if that is not finite.
func (s *State) linearise(w []float64) *linearisation {
	s.tabulate(w)
	q, n := s.function.Squares, len(w)
	both := q.table.Block(0, 0, q.Rows, n+1)
	r, err := lstsq.Triangle(s.ctx, &both)
	if err != nil || !basic.AllFinite(r.Data) {
		return nil
	}
	l := &linearisation{r: r, factor: q.Factor, lengths: make([]float64, n)}
	for j := range n {
		l.lengths[j] = floats.Norm(r.Col(j), 2)
	}
	return l
}

// A linearisation is the curvature of a sum of squares.
type linearisation struct {
	r       kernel.Matrix
	factor  float64
	lengths []float64 // of J's columns
	own     *Spectrum // for those lengths, once something has asked for it
}

// A Spectrum is the singular value decomposition U·diag(Values)·Vᵀ of a Jacobian
// whose columns have been divided by their lengths.
type Spectrum struct {
	// Values descend. Only the first Rank of them are more than rounding.
	Values []float64
	Rank   int
	// Directions are the columns of V, in the weights' own units.
	Directions [][]float64
	// Lengths are what the columns were divided by.
	Lengths []float64

	residuals []float64 // Uᵀr
}

// lostInRounding is the singular value, as a share of the largest, below which the
// columns count as dependent.
const lostInRounding = 1e-12

// spectrum decomposes the given columns of J, or returns nil if it cannot.
func (l *linearisation) spectrum(lengths []float64, columns []int) *Spectrum {
	n := len(l.lengths)
	sp := &Spectrum{Lengths: make([]float64, n)}
	scaled := mat.NewDense(n, len(columns), nil)
	for k, j := range columns {
		sp.Lengths[j] = max(lengths[j], 0x1p-500)
		for i, v := range l.r.Col(j)[:n] {
			scaled.Set(i, k, v/sp.Lengths[j])
		}
	}
	var svd mat.SVD
	if !svd.Factorize(scaled, mat.SVDThin) {
		return nil
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	sp.Values, sp.Rank = svd.Values(nil), svd.Rank(lostInRounding)
	for k := range columns {
		direction := make([]float64, n)
		for i, j := range columns {
			direction[j] = v.At(i, k) / sp.Lengths[j]
		}
		sp.Directions = append(sp.Directions, direction)
		sp.residuals = append(sp.residuals, mat.Dot(u.ColView(k), mat.NewVecDense(n, l.r.Col(n)[:n])))
	}
	return sp
}

func (l *linearisation) ownSpectrum() *Spectrum {
	if l.own == nil {
		l.own = l.spectrum(l.lengths, indices(len(l.lengths)))
	}
	return l.own
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// Spectrum returns that of the Jacobian at the current point. It is nil unless the
// function is a sum of squares with a finite Jacobian.
func (s *State) Spectrum() *Spectrum {
	if l, ok := s.curvatureHere().(*linearisation); ok {
		return l.ownSpectrum()
	}
	return nil
}

// step returns the one that minimises ‖J·step + r‖² + damping·‖lengths·step‖², and
// the fall in the first of those terms.
func (sp *Spectrum) step(damping float64) (step []float64, fall float64) {
	step = make([]float64, len(sp.Lengths))
	for k, value := range sp.Values {
		if damping == 0 && k >= sp.Rank {
			break
		}
		share := value * value / (value*value + damping)
		floats.AddScaled(step, -sp.residuals[k]*value/(value*value+damping), sp.Directions[k])
		fall += sp.residuals[k] * sp.residuals[k] * share * (2 - share)
	}
	return step, fall
}

// length returns that of a step, measured by its effect on the residuals.
func (sp *Spectrum) length(step []float64) float64 {
	return floats.Norm(floats.MulTo(make([]float64, len(step)), step, sp.Lengths), 2)
}

func (l *linearisation) solve(gradient []float64, _ float64) newtonStep {
	sp := l.ownSpectrum()
	newton := newtonStep{step: make([]float64, len(gradient))}
	if sp == nil {
		return newtonStep{newton.step, math.Inf(1), 0}
	}
	for k, direction := range sp.Directions {
		slope := floats.Dot(direction, gradient)
		if k >= sp.Rank {
			newton.unexplained += slope * slope / (2 * l.factor)
			continue
		}
		distance := -slope / (2 * l.factor * sp.Values[k] * sp.Values[k])
		floats.AddScaled(newton.step, distance, direction)
		newton.fall -= distance * slope / 2
	}
	return newton
}

func (l *linearisation) downhill(gradient []float64) []float64 { return l.solve(gradient, 0).step }

func (l *linearisation) weak(seed []float64) []float64 {
	sp := l.ownSpectrum()
	if sp == nil || sp.Rank == len(seed) {
		return nil
	}
	weak, scaled := make([]float64, len(seed)), make([]float64, len(seed))
	floats.Mul(floats.MulTo(scaled, seed, sp.Lengths), sp.Lengths)
	for _, direction := range sp.Directions[sp.Rank:] {
		floats.AddScaled(weak, floats.Dot(direction, scaled), direction)
	}
	return weak
}

func (l *linearisation) size(w []float64) (size float64) {
	for j, v := range w {
		size += 2 * l.factor * (l.lengths[j] * v) * (l.lengths[j] * v)
	}
	return size
}
