package gradcheck

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
)

// A derivation is a hand-derived gradient of the whole loss.
type derivation struct {
	formula string
	at      func(w []float64) ([]float64, error)
}

// handGradient returns the typed gradient, or else the model's, or else nil.
func handGradient(m graph.Model, d graph.Data, g *graph.Graph, typed string) (*derivation, error) {
	n, cols := d.X.Shape()[0], d.X.Shape()[1]
	if typed != "" {
		if len(g.Params) != 1 || g.Params[0].Dims() != 1 || len(g.Weights) != cols {
			return nil, errors.New("a typed gradient needs a model whose only parameter is the vector w: leave it out to check this model's own")
		}
		return &derivation{typed, func(w []float64) ([]float64, error) { return formula.Gradient(typed, d, w) }}, nil
	}
	if m.Hand.Gradient == nil {
		return nil, nil
	}
	text, penalised := m.Hand.Formula, g.Penalised()
	if text != "" && m.L2 > 0 {
		mask := ""
		if slices.Contains(penalised, false) {
			mask = "penalised * "
		}
		text += fmt.Sprintf(" + %v * %s%s", 2*m.L2, mask, g.Params[0].Name())
	}
	return &derivation{text, func(w []float64) (gradient []float64, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the hand gradient panicked: %v", cause)
			}
		}()
		gradient = slices.Clone(m.Hand.Gradient(mat.NewDense(n, cols, d.X.Float64s()), d.Y.Float64s(), slices.Clone(w)))
		for i := range min(len(gradient), len(w)) {
			if penalised[i] {
				gradient[i] += 2 * m.L2 * w[i]
			}
		}
		return gradient, nil
	}}, nil
}

// evaluate gives each point its hand gradient. If that has the wrong shape, it
// gives them none and returns a diagnosis.
func (h derivation) evaluate(points []*point) (diagnosis string, err error) {
	const wrong = "The hand gradient has the wrong shape: "
	for _, p := range points {
		gradient, err := h.at(p.w)
		switch {
		case errors.Is(err, formula.ErrShape):
			return wrong + err.Error(), nil
		case err != nil:
			return "", err
		case len(gradient) != len(p.w):
			return fmt.Sprintf(wrong+"it has %d numbers, and needs one for each of the %d weights.", len(gradient), len(p.w)), nil
		}
		p.hand = gradient
	}
	return "", nil
}
