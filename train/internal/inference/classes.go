package inference

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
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

// isShiftInvariant reports whether the loss is unmoved by measuring the outcome's
// weights from such a reference, and that changes them.
func isShiftInvariant(o journal.Outcome, reference func(classes []float64) float64) bool {
	const rounding = 1e-9
	shifted := relativeToClass(o.Objective.Layout, o.State.W, reference)
	if slices.Equal(shifted, o.State.W) {
		return false
	}
	loss, err := o.Objective.LossAt(nil, shifted)
	return err == nil && math.Abs(loss-o.State.Loss) <= rounding*math.Abs(loss)
}

// CentreClasses returns the weights on the design that descent from zero would reach, of all
// those with the same loss: each feature's add up to zero.
func CentreClasses(d *design.Design, o journal.Outcome) []float64 {
	weights := o.Weights
	mean := func(classes []float64) float64 { return stat.Mean(classes, nil) }
	if d.Structure.Linear && isShiftInvariant(o, mean) {
		return relativeToClass(d.Direct.Layout, weights, mean)
	}
	return weights
}
