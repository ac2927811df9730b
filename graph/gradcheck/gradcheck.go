// Package gradcheck sets three gradients side by side: gorgonia's symbolic one,
// one derived by hand, and central differences. Where they disagree it says why.
package gradcheck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// Settings adjust a check. The zero value is good.
type Settings struct {
	// Hand is a formula for the gradient of the whole loss, penalty included.
	// By default the model's own is checked, if it has one.
	Hand string
	// AtZero checks at w = 0. The default is three random points, because at
	// zero a wrong multiple of w cannot show.
	AtZero bool
	// Seed chooses the points and the directions.
	Seed uint64
	// Steps asks for [Report.Steps].
	Steps bool
}

const (
	// maxCoordinates is the most weights that get differences one by one.
	maxCoordinates = 256
	// maxSuspects is how many weights of a larger model get them nevertheless,
	// because the hand gradient is furthest off there.
	maxSuspects = 3
)

// Check compares the gradients of m on d. A disagreement is a report that is
// not OK. An error means that there was nothing to compare.
func Check(ctx context.Context, m graph.Model, d graph.Data, s Settings) (*Report, error) {
	g, err := graph.New(m, d)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	hand, err := handGradient(m, d, g, s.Hand)
	if err != nil {
		return nil, err
	}
	c := checker{g: g, names: g.Names(), scales: g.Scales(), random: rand.New(rand.NewPCG(s.Seed, 1))}
	points, err := c.points(s.AtZero)
	if err != nil {
		return nil, explainFailure(ctx, g, err)
	}
	r := &Report{Rule: rule}
	if hand != nil {
		if r.Diagnosis, err = hand.evaluate(points); err != nil {
			return nil, err
		}
		r.Formula = hand.formula
	}
	shown, err := c.compare(ctx, points, r)
	if err != nil {
		return nil, err
	}
	if s.Steps {
		if r.Steps, err = shown.steps(ctx, shown.direction(c.random, 0, len(shown.w))); err != nil {
			return nil, err
		}
	}
	autodiff, err := c.diagnoseAutodiff(ctx, r.Coordinates)
	switch {
	case err != nil:
		return nil, err
	case autodiff != "":
		r.Diagnosis = autodiff
	case r.Diagnosis == "" && slices.ContainsFunc(r.Coordinates, Coordinate.handFails):
		r.Diagnosis = newEvidence(points, c.names, g.Penalised(), d).diagnose() + kinkNote(r.Coordinates)
	}
	r.OK = r.Diagnosis == ""
	return r, nil
}

type checker struct {
	g      *graph.Graph
	names  []string
	scales []float64
	random *rand.Rand
}

// points returns the places to check. Their distances from zero differ, to
// reach different pieces of a loss such as Huber's.
func (c checker) points(atZero bool) ([]*point, error) {
	if atZero {
		p, err := visit(c.g, c.g.Forward, make([]float64, len(c.scales)), c.scales)
		if err == nil && !basic.Finite(p.loss) {
			err = fmt.Errorf("the loss is %v at zero: check at random points instead", p.loss)
		}
		return []*point{p}, err
	}
	// Later tries suit losses that overflow, and those that need positive weights.
	var points []*point
	for _, positive := range []bool{false, true} {
		for _, radius := range []float64{1, 0.3, 3, 0.1, 0.01, 1e-4} {
			w := make([]float64, len(c.scales))
			for i := range w {
				if w[i] = radius * c.scales[i] * c.random.NormFloat64(); positive {
					w[i] = math.Abs(w[i])
				}
			}
			p, err := visit(c.g, c.g.Forward, w, c.scales)
			if err != nil {
				return nil, err
			}
			if basic.Finite(p.loss) {
				points = append(points, p)
			}
			if len(points) == 3 {
				return points, nil
			}
		}
	}
	if len(points) == 0 {
		return nil, errors.New("the loss is NaN or infinite at every point tried: look for a log, a root or a division whose argument can be zero or negative")
	}
	return points, nil
}

// compare fills r with the first point that fails, or else the very first, and
// returns that point.
func (c checker) compare(ctx context.Context, points []*point, r *Report) (shown *point, err error) {
	for i, p := range points {
		var coordinates []Coordinate
		for _, v := range c.probes(p, i == 0) {
			coordinate, err := p.judge(ctx, v)
			if err != nil {
				return nil, err
			}
			coordinates = append(coordinates, coordinate)
		}
		failed := slices.ContainsFunc(coordinates, Coordinate.fails)
		if failed || i == 0 {
			shown, r.Coordinates, r.Weights, r.Loss = p, coordinates, p.w, p.loss
		}
		if failed {
			break
		}
	}
	return shown, nil
}

// probes returns the directions in which to take differences at p.
func (c checker) probes(p *point, first bool) []direction {
	weights := make([]int, len(p.w))
	for i := range weights {
		weights[i] = i
	}
	var probes []direction
	if len(weights) > maxCoordinates {
		weights = p.suspects(0, len(weights))
		weights = weights[:min(len(weights), maxSuspects)]
		probes = c.mixtures(p, first)
	}
	for _, i := range weights {
		probes = append(probes, direction{name: c.names[i], from: i, along: []float64{1}, unit: p.scales[i]})
	}
	return probes
}

// mixtures returns a random direction within each parameter, so that a small
// one is not drowned. After the first point, one through them all will do.
func (c checker) mixtures(p *point, first bool) []direction {
	if !first {
		return []direction{p.direction(c.random, 0, len(p.w))}
	}
	var mixtures []direction
	from := 0
	for _, param := range c.g.Params {
		v := p.direction(c.random, from, size(param))
		v.name += " in " + param.Name()
		mixtures, from = append(mixtures, v), from+len(v.along)
	}
	return mixtures
}

// diagnoseAutodiff says what is wrong with the symbolic gradient, if anything.
func (c checker) diagnoseAutodiff(ctx context.Context, coordinates []Coordinate) (string, error) {
	i := slices.IndexFunc(coordinates, Coordinate.autodiffFails)
	fault, err := faultyOp(ctx, c.g, i >= 0)
	switch {
	case err != nil || i < 0 && fault == "":
		return "", err
	case fault != "":
	case !basic.Finite(coordinates[i].Autodiff):
		return fmt.Sprintf("Autodiff gives %v for %s, though the loss is finite. Look for a root, a power or a log of zero, which has no slope, and add a small number to its argument.",
			coordinates[i].Autodiff, coordinates[i].Name), nil
	default:
		fault = unexplained
	}
	text := "Autodiff disagrees with finite differences: " + fault + "."
	switch {
	case math.IsNaN(coordinates[0].Hand):
	case slices.ContainsFunc(coordinates, Coordinate.handFails):
		text += " The hand gradient disagrees with them too."
	default:
		text += " The hand gradient agrees with them."
	}
	return text, nil
}

func kinkNote(coordinates []Coordinate) string {
	if slices.ContainsFunc(coordinates, func(c Coordinate) bool { return c.Kink && c.handFails() }) {
		return " The loss has a kink at this point, so check at random points too."
	}
	return ""
}
