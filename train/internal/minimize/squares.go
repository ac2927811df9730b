package minimize

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/lstsq"
)

// Squares describes a loss that is Factor times the sum of the squares of some
// residuals. Its curvature is then taken from their Jacobian J, as 2·Factor·JᵀJ
// (Gauss and Newton). Factoring J keeps twice the digits that a Hessian would.
//
// It serves one goroutine, since every state that uses it shares its memory.
type Squares struct {
	Factor float64
	// Residuals returns memory that its next call may reuse, as does Jacobian.
	Residuals func(w []float64) ([]float64, error)
	// Jacobian returns [J r]: a column for each weight, and then the residuals.
	Jacobian func(w []float64) ([][]float64, error)

	last   *table
	recent []triangle // of the last few tables, since a verdict comes back to points that it has seen
}

// A table is the Jacobian and the residuals at some weights.
type table struct {
	triangle
	columns [][]float64 // [J r]
}

func (t *table) residuals() []float64 { return t.columns[len(t.at)] }

// A triangle is the R of a table. It gives the loss and its gradient too, so the rows
// are read only once.
type triangle struct {
	at []float64
	r  kernel.Matrix
}

// triangleAt returns the triangle at w.
func (q *Squares) triangleAt(ctx context.Context, w []float64) (*kernel.Matrix, error) {
	const kept = 4
	for i := range q.recent {
		if t := &q.recent[i]; slices.Equal(t.at, w) {
			return &t.r, nil
		}
	}
	t, err := q.tabulate(ctx, w)
	if err != nil {
		return nil, err
	}
	q.recent = append(q.recent[max(0, len(q.recent)+1-kept):], t.triangle)
	return &t.r, nil
}

// tabulate returns the table at w.
func (q *Squares) tabulate(ctx context.Context, w []float64) (*table, error) {
	if q.last != nil && slices.Equal(q.last.at, w) {
		return q.last, nil
	}
	q.last = nil
	columns, err := q.Jacobian(w)
	if err != nil {
		return nil, err
	}
	t := &table{triangle{at: slices.Clone(w)}, slices.Clone(columns)}
	t.r, err = lstsq.Triangle(ctx, t.columns)
	if err == nil && !basic.AllFinite(t.r.Data) && basic.AllFinite(t.residuals()) {
		if err = q.mend(t); err == nil {
			t.r, err = lstsq.Triangle(ctx, t.columns)
		}
	}
	if err != nil {
		return nil, err
	}
	q.last = t
	return t, nil
}

// mend takes differences for the rows that have a residual but no slope. They
// have passed through an infinity, as 1/(1 + half/dose) does at a dose of zero.
func (q *Squares) mend(t *table) error {
	const share = 1e-5 // about the cube root of the rounding
	for j, at := range t.at {
		if !floats.HasNaN(t.columns[j]) {
			continue
		}
		slopes, moved, h := slices.Clone(t.columns[j]), slices.Clone(t.at), share*cmp.Or(math.Abs(at), 1)
		moved[j] = at + h
		above, err := q.Residuals(moved)
		if err != nil {
			return err
		}
		above, moved[j] = slices.Clone(above), at-h
		below, err := q.Residuals(moved)
		if err != nil {
			return err
		}
		for i, slope := range slopes {
			if math.IsNaN(slope) {
				slopes[i] = (above[i] - below[i]) / (2 * h)
			}
		}
		t.columns[j] = slopes
	}
	return nil
}

// bend returns Jᵀ·(moved − r − J·step), where moved is the residuals after the step.
func (t *table) bend(moved, step []float64) []float64 {
	const (
		tileRows  = 2048    // long runs for the prefetcher, whose sum stays in the first-level cache
		chunkRows = 1 << 15 // repay waking a core
	)
	back := floats.ScaleTo(make([]float64, len(step)), -1, step)
	pulls := kernel.New(len(step), basic.CeilDiv(len(moved), chunkRows))
	basic.InChunks(len(moved), chunkRows, func(lo, hi int) {
		pull, room := pulls.Col(lo/chunkRows), make([]float64, min(tileRows, hi-lo))
		for ; lo < hi; lo += tileRows {
			end := min(lo+tileRows, hi)
			bend := kernel.Column(room[:end-lo])
			kernel.Minus.Apply(bend, kernel.Column(moved[lo:end]), kernel.Column(t.residuals()[lo:end]))
			for j := range step {
				kernel.MulAdd(bend, kernel.Column(t.columns[j][lo:end]), kernel.Column(back[j:j+1]))
			}
			for j := range step {
				kernel.DotsAdd(kernel.Column(pull[j:j+1]), kernel.Column(t.columns[j][lo:end]), bend)
			}
		}
	})
	for k := 1; k < pulls.Cols; k++ {
		floats.Add(pulls.Col(0), pulls.Col(k))
	}
	return pulls.Col(0)
}

// clearlyHigher reports whether the residuals alone, which cost much less than a
// gradient, show the loss at w to be above the current one.
func (s *State) clearlyHigher(w []float64) bool {
	q := s.function.Squares
	if q == nil || q.last == nil {
		return false
	}
	r, err := q.Residuals(w)
	s.fail(err)
	return !s.noHigher(q.Factor*floats.Dot(r, r), s.Loss)
}

// evalSquares is the Eval of a function that has only Squares.
func (s *State) evalSquares(gradient, w []float64) (float64, error) {
	q := s.function.Squares
	r, err := q.triangleAt(s.ctx, w)
	if err != nil {
		return 0, err
	}
	residuals := r.Col(len(w)) // rotated, like the slopes
	for j := range gradient {
		gradient[j] = 2 * q.Factor * floats.Dot(r.Col(j), residuals)
	}
	if !basic.AllFinite(residuals) { // it may be only a slope that is not
		residuals, err = q.Residuals(w)
	}
	return q.Factor * floats.Dot(residuals, residuals), err
}

// linearise returns the curvature at w, or nil if that is not finite.
func (s *State) linearise(w []float64) *linearisation {
	q := s.function.Squares
	r, err := q.triangleAt(s.ctx, w)
	s.fail(err)
	if err != nil || !basic.AllFinite(r.Data) {
		return nil
	}
	l := &linearisation{r: *r, factor: q.Factor, lengths: make([]float64, len(w))}
	for j := range w {
		l.lengths[j] = floats.Norm(r.Col(j), 2)
	}
	return l
}
