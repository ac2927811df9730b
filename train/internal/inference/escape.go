package inference

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/internal/design"
)

// Escaping names what grows along a direction on the design, the fastest first:
// the columns and levels if the model is linear in them, and otherwise the weights.
func Escaping(d *design.Design, direction []float64) []string {
	const noticeable = 0.02 // of the fastest
	speeds := map[string]float64{}
	if d.Structure.Linear {
		columnSpeeds(d, speeds, direction)
	} else {
		scales := d.Direct.Scales()
		for i, name := range d.Direct.Names() {
			speeds[name] = math.Abs(direction[i]) / scales[i]
		}
	}
	names := slices.SortedFunc(maps.Keys(speeds), func(a, b string) int {
		return cmp.Or(cmp.Compare(speeds[b], speeds[a]), cmp.Compare(a, b))
	})
	least := noticeable * speeds[names[0]]
	return slices.DeleteFunc(names, func(name string) bool { return speeds[name] < least })
}

// columnSpeeds records how fast each column or level changes a prediction.
func columnSpeeds(d *design.Design, speeds map[string]float64, direction []float64) {
	deviations := datasets.NewScaler(d.Train, true, true).Scale
	direction = relativeToClass(d.Direct.Layout, direction, func(classes []float64) float64 { return design.Median(slices.Clone(classes)) })
	d.Structure.MapFeatures(d.InOwnUnits(direction), func(weights []float64) []float64 {
		intercept, features, deviations := 0.0, weights, deviations
		if d.Scaler.Intercept {
			intercept, features = weights[0], weights[1:]
		}
		for _, input := range d.Train.Inputs[:len(d.Train.Inputs)-d.Scaler.Omit] {
			n := len(input.Features())
			if input.Levels == nil {
				speeds[input.Name] = max(speeds[input.Name], math.Abs(features[0])*deviations[0])
			}
			for i, speed := range levelSpeeds(input, features[:n], intercept) {
				name := input.Name + "=" + input.Levels[i]
				speeds[name] = max(speeds[name], math.Abs(speed))
			}
			features, deviations = features[n:], deviations[n:]
		}
		return weights
	})
}

// levelSpeeds returns a speed for each level of a category. The baseline has no
// weight: when it escapes, the intercept does and the other levels cancel that.
func levelSpeeds(input datasets.Column, weights []float64, intercept float64) []float64 {
	if input.Levels == nil {
		return nil
	}
	if !input.Baseline {
		return weights
	}
	speeds := append([]float64{0}, weights...)
	withIntercept := slices.Clone(speeds)
	floats.AddConst(intercept, withIntercept)
	if floats.Norm(withIntercept, 1) <= 1.01*floats.Norm(speeds, 1) {
		return withIntercept
	}
	return speeds
}
