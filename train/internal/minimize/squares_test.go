package minimize

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// The rows are enough for several chunks, and end in part of a tile.
func TestALongTableGivesThePlainSums(t *testing.T) {
	const rows = 70_001
	w, step := []float64{2, 0.5}, []float64{0.1, -0.2}
	columns, moved := [][]float64{make([]float64, rows), make([]float64, rows), make([]float64, rows)}, make([]float64, rows)
	gradient, bend, loss := make([]float64, 2), make([]float64, 2), 0.0
	for i := range rows {
		x := float64(i) / rows
		slopes, r := []float64{math.Exp(w[1] * x), w[0] * x * math.Exp(w[1]*x)}, w[0]*math.Exp(w[1]*x)-x
		columns[0][i], columns[1][i], columns[2][i] = slopes[0], slopes[1], r
		moved[i] = (w[0]+step[0])*math.Exp((w[1]+step[1])*x) - x
		loss += r * r
		floats.AddScaled(gradient, 2*r, slopes)
		floats.AddScaled(bend, moved[i]-r-floats.Dot(slopes, step), slopes)
	}
	q := &Squares{Factor: 1, Jacobian: func([]float64) ([][]float64, error) { return columns, nil }}
	s := NewState(t.Context(), Function{Squares: q}, w)
	if math.Abs(s.Loss/loss-1) > 1e-12 || !floats.EqualApprox(s.Gradient, gradient, 1e-12) {
		t.Errorf("got %v and %v, want %v and %v", s.Loss, s.Gradient, loss, gradient)
	}
	if got := q.last.bend(moved, step); !floats.EqualApprox(got, bend, 1e-12) {
		t.Errorf("the bend is %v, want %v", got, bend)
	}
}
