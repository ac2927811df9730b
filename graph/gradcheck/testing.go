package gradcheck

import (
	"context"
	"math/rand/v2"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
)

// TB is the part of testing.TB that [Test] needs.
type TB interface {
	Helper()
	Errorf(format string, args ...any)
}

// Test fails t, with the whole report, unless m's gradients agree. Its data is
// small and seeded, with an intercept. The targets are two classes for a
// classifier, and otherwise counts from 1 to 4, which suit nearly any loss.
func Test(t TB, m graph.Model) {
	t.Helper()
	const rows, cols = 37, 5
	random := rand.New(rand.NewPCG(0, 3))
	x, y := make([]float64, rows*cols), make([]float64, rows)
	for i := range x {
		x[i] = random.NormFloat64()
		if i%cols == 0 {
			x[i] = 1
		}
	}
	d := graph.Data{
		X:         tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(x)),
		Y:         tensor.New(tensor.WithShape(rows, 1), tensor.WithBacking(y)),
		Features:  []string{"intercept", "x1", "x2", "x3", "x4"},
		Intercept: true,
	}
	least, choices := 1, 4
	if m.Classifier {
		least, choices, d.Classes = 0, 2, []string{"no", "yes"}
	}
	for i := range y {
		y[i] = float64(least + random.IntN(choices))
	}
	TestOn(t, m, d)
}

// TestOn is like [Test] on the given data, for a model that needs its own kind, such as
// images or ids. It checks the model both as it is trained and as it predicts.
func TestOn(t TB, m graph.Model, d graph.Data) {
	t.Helper()
	modes := []bool{false}
	if g, err := graph.New(m, d); err == nil && g.HasTrainingMode {
		modes = append(modes, true)
	}
	for _, d.Training = range modes {
		switch r, err := Check(context.Background(), m, d, Settings{}); {
		case err != nil:
			t.Errorf("cannot check the gradient: %v", err)
		case !r.OK:
			t.Errorf("\n%v", r)
		}
	}
}
