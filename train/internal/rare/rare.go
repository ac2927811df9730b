// Package rare deals with levels that have no finite weight, as when each of a level's few rows has the
// same class, or a count of zero. The loss then falls for ever as that weight grows, and yet the other
// weights have their optimum: the one that they would have without those rows.
//
// [Hold] takes the direction in which a fit ran away, finds such levels, and holds their weights so far
// out that they are as good as infinite. Once the others are fitted, [Restrain] brings them back.
package rare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
)

// far is how far a held level's predictor is moved. It takes an exponential below any rounding.
const far = 64

// A Level is a group of rows, and the direction on the design that moves its predictor, and no other row's, by 1.
type Level struct {
	Name      string
	direction []float64
}

// Hold looks for levels among the named ones, which are those that a fit's weights ran away in.
// It holds each that it finds, and returns them with the weights to fit again from.
func Hold(d *design.Design, names []string, start []float64) (levels []Level, from []float64, err error) {
	if !d.Structure.Invariant || d.Structure.Penalty {
		return nil, start, nil
	}
	g := d.Conditioned
	first, gradient := make([]float64, d.Size()), make([]float64, d.Size())
	firstLoss, err := g.LossAt(first, g.FromDesign(start))
	if err != nil {
		return nil, nil, err
	}
	// A convex loss falls for ever along a direction if it is lower far along that, and has no slope left.
	levelsOff := func(direction []float64) bool {
		const noSlope = 1e-9
		along := g.FromDesign(direction)
		loss, failure := g.LossAt(gradient, g.FromDesign(floats.AddScaledTo(make([]float64, len(start)), start, far, direction)))
		err = cmp.Or(err, failure)
		return loss < firstLoss && math.Abs(floats.Dot(gradient, along)) < -noSlope*floats.Dot(first, along)
	}

	from = slices.Clone(start)
	var measures [][]float64
	for _, candidate := range candidates(d, names) {
		found := len(levels)
		for _, sign := range []float64{-1, 1} {
			for output := range outputs(d) {
				if direction, measure := directionOf(d, candidate.direction, output, sign); levelsOff(direction) {
					levels, measures = append(levels, Level{candidate.Name, direction}), append(measures, measure)
					floats.AddScaled(from, far, direction)
				}
			}
			if len(levels) > found { // the other classes' falling is the same as one's rising
				break
			}
		}
	}
	// If no loss is left, the levels separate every row, and nothing remains to be fitted.
	if loss, _ := g.LossAt(nil, g.FromDesign(from)); err != nil || !(math.Abs(loss) > 1e-9*math.Abs(firstLoss)) {
		return nil, start, err
	}
	for k, level := range levels {
		const stiffness = 0.1 // of the first loss: enough to hold, and no trouble for descent
		floats.Scale(math.Sqrt(stiffness*math.Abs(firstLoss))/floats.Norm(measures[k], 2), measures[k])
		d.Hold(level.direction, measures[k], from)
	}
	return levels, from, nil
}

// candidates returns the named levels, each with its direction for a single predictor. A column with only
// two values has a level for each.
func candidates(d *design.Design, names []string) (levels []Level) {
	// of returns the weights on the design for the sum of a constant and factor times some features, in their own units.
	of := func(constant, factor float64, first, count int) []float64 {
		w := make([]float64, len(d.Scaler.Scale))
		for j := first; j < first+count; j++ {
			w[j], constant = factor*d.Scaler.Scale[j], constant+factor*d.Scaler.Center[j]
		}
		if d.Scaler.Intercept {
			w = slices.Insert(w, 0, constant)
		}
		return w[:len(d.Names())]
	}
	first := 0
	for _, input := range d.Train.Inputs {
		features := input.Features()
		if input.Baseline && slices.Contains(names, input.Name+"="+input.Levels[0]) {
			levels = append(levels, Level{input.Name + "=" + input.Levels[0], of(1, -1, first, len(features))})
		}
		for j, name := range features {
			if !slices.Contains(names, name) {
				continue
			}
			if low, high, ok := twoValues(d.Train, first+j); ok && input.Levels != nil {
				levels = append(levels, Level{name, of(0, 1, first+j, 1)})
			} else if ok {
				levels = append(levels,
					Level{fmt.Sprintf("%s = %v", name, high), of(-low/(high-low), 1/(high-low), first+j, 1)},
					Level{fmt.Sprintf("%s = %v", name, low), of(high/(high-low), -1/(high-low), first+j, 1)})
			}
		}
		first += len(features)
	}
	return levels
}

// twoValues returns those of a feature, if it has just two.
func twoValues(set *datasets.Set, feature int) (low, high float64, ok bool) {
	var values []float64
	for row := range slices.Chunk(set.X.Float64s(), set.Cols()) {
		if !slices.Contains(values, row[feature]) {
			if values = append(values, row[feature]); len(values) > 2 {
				break
			}
		}
	}
	return slices.Min(values), slices.Max(values), len(values) == 2
}

// outputs returns how many predictors a row has: one, or one for each class.
func outputs(d *design.Design) (count int) {
	d.Structure.MapFeatures(make([]float64, d.Size()), func(w []float64) []float64 {
		count++
		return w
	})
	return count
}

// directionOf returns the direction that moves one output of a level's rows. The measure tells how far
// the level's own weight has gone that way, beside the mean of its weights for all outputs.
func directionOf(d *design.Design, indicator []float64, output int, sign float64) (direction, measure []float64) {
	// spread gives the output one multiple of some weights, and the other outputs another.
	spread := func(w []float64, own, others float64) []float64 {
		next := 0
		return d.Structure.MapFeatures(make([]float64, d.Size()), func(zeros []float64) []float64 {
			factor := others
			if next++; next-1 == output {
				factor = own
			}
			return floats.ScaleTo(zeros, factor, w)
		})
	}
	own := slices.Clone(indicator)
	if d.Scaler.Intercept {
		own[0] = 0
	}
	return spread(indicator, sign, 0), spread(own, 1, -1/max(1, float64(outputs(d)-1)))
}

// Restrain returns the weights with each held level's brought back to a finite value: the likeliest, given
// the other weights and a normal prior that makes its effect seldom more than 5.
func Restrain(ctx context.Context, d *design.Design, levels []Level, weights []float64) ([]float64, error) {
	const deviation, tol, steps = 2.5, 1e-14, 200
	g, rows := d.Conditioned, d.RowsInMean()
	at := func(effects []float64) []float64 {
		w := slices.Clone(weights)
		for k, level := range levels {
			floats.AddScaled(w, effects[k]-far, level.direction)
		}
		return w
	}
	var directions [][]float64
	for _, level := range levels {
		directions = append(directions, g.FromDesign(level.direction))
	}
	s := minimize.NewState(ctx, minimize.Function{Eval: func(gradient, effects []float64) (float64, error) {
		copy(g.Weights, g.FromDesign(at(effects)))
		loss, err := g.Backward()
		for k, direction := range directions {
			gradient[k] = rows*floats.Dot(g.Gradient, direction) + effects[k]/(deviation*deviation)
		}
		return rows*loss + floats.Dot(effects, effects)/(2*deviation*deviation), err
	}}, make([]float64, len(levels)))
	s.Run(new(minimize.QuasiNewton), &minimize.Slowing{Tol: tol}, &minimize.Limits{Steps: steps})
	return at(s.W), s.Err()
}
