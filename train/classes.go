package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph"
)

// Softmax is unmoved by adding the same to every class's weight of a feature, so
// its weights mean something only relative to each other.

// relativeToClass returns the weights with each feature's measured from the
// reference that it has among the classes, if there is a weight for each.
func relativeToClass(layout []graph.Param, weights []float64, reference func(classes []float64) float64) []float64 {
	weights = slices.Clone(weights)
	for _, param := range layout {
		if param.FeatureAxis != 0 || len(param.Shape) != 2 || param.Shape[1] < 2 {
			continue
		}
		for classes := range slices.Chunk(weights[param.Offset:][:param.Size], param.Shape[1]) {
			floats.AddConst(-reference(classes), classes)
		}
	}
	return weights
}

// shiftInvariant reports whether the loss is unmoved by measuring the outcome's
// weights from such a reference, and that changes them.
func (t *trainer) shiftInvariant(o outcome, reference func(classes []float64) float64) bool {
	const rounding = 1e-9
	shifted := relativeToClass(o.objective.Layout, o.state.W, reference)
	if slices.Equal(shifted, o.state.W) {
		return false
	}
	loss, err := o.objective.eval(nil, shifted)
	return err == nil && math.Abs(loss-o.state.Loss) <= rounding*math.Abs(loss)
}

// centreClasses returns the weights that descent from zero would reach, of all
// those with the same loss: each feature's add up to zero.
func (t *trainer) centreClasses(o outcome, weights []float64) []float64 {
	mean := func(classes []float64) float64 { return stat.Mean(classes, nil) }
	if t.blank.structure.Linear && t.shiftInvariant(o, mean) {
		return relativeToClass(t.plain.Layout, weights, mean)
	}
	return weights
}
