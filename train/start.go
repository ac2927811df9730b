package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// chooseStart settles the weights that every run begins with. The model's own
// values stand. The rest are zero, unless that will not do.
func (t *trainer) chooseStart(ctx context.Context) (start []float64, err error) {
	if t.From != nil {
		if err := restore(t.plain.Graph, slices.Concat(t.From.weights, t.From.state)); err != nil {
			return nil, fmt.Errorf("the model to go on from is a different one: %w", err)
		}
		return slices.Clone(t.From.weights), nil
	}
	start = slices.Clone(t.plain.Weights)
	open := slices.DeleteFunc(slices.Clone(t.plain.Layout), func(p graph.Param) bool {
		_, given := t.blank.model.Start[p.Name]
		return given || slices.ContainsFunc(start[p.Offset:][:p.Size], func(w float64) bool { return w != 0 })
	})
	draw := t.drawer(start)
	switch {
	case len(open) == 0:
	case t.RandomStart:
		draw(open, false)
	case t.blank.structure.ByColumns && t.hasJacobian() && (!t.descends() || t.inRounds()):
		fill(start, open, func(int) float64 { return math.NaN() })
		if t.rivals, err = t.search(ctx, start); t.rivals == nil {
			draw(open, true) // to show what is undefined
		}
		return start, err
	case t.blank.structure.Spec.Kind != "formula" && !t.blank.structure.ByColumns:
		return start, nil // a model in Go can ask for a random start itself
	}
	return start, t.leaveZero(start, open, draw)
}

// leaveZero draws again the open parameters that have no slope, or all of them if
// the loss is undefined. Later tries suit a loss that needs positive weights.
func (t *trainer) leaveZero(start []float64, open []graph.Param, draw func([]graph.Param, bool)) error {
	const tries = 6
	gradient := make([]float64, len(start))
	for try := 0; try < tries && len(open) > 0 && t.squares == nil; try++ {
		loss, err := t.better.eval(gradient, t.better.fromDesign(start))
		if err != nil {
			return err
		}
		stuck := open
		if basic.Finite(loss) && basic.AllFinite(gradient) {
			stuck = slices.DeleteFunc(slices.Clone(open), func(p graph.Param) bool {
				return try > 0 || slices.ContainsFunc(gradient[p.Offset:][:p.Size], func(g float64) bool { return g != 0 })
			})
		}
		if len(stuck) == 0 {
			break
		}
		if try == 0 {
			t.noteRandomStart(stuck)
		}
		draw(stuck, try%2 == 1)
	}
	return nil
}

func (t *trainer) noteRandomStart(params []graph.Param) {
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	t.notes = append(t.notes, "The loss is flat or undefined at zero, so the start is at seeded random values for "+basic.List(names, "and")+".")
}

// drawer returns the function that gives parameters seeded random values in w.
func (t *trainer) drawer(w []float64) func(params []graph.Param, positive bool) {
	random := rand.New(rand.NewPCG(t.Seed, 4))
	return func(params []graph.Param, positive bool) {
		scales := t.plain.Scales()
		fill(w, params, func(i int) float64 {
			value := scales[i] * random.NormFloat64()
			if positive {
				return math.Abs(value)
			}
			return value
		})
	}
}

// fill sets each weight of the parameters to the value for its index.
func fill(w []float64, params []graph.Param, value func(i int) float64) {
	for _, p := range params {
		for i := p.Offset; i < p.Offset+p.Size; i++ {
			w[i] = value(i)
		}
	}
}

// startAt makes every run begin with the given weights on the design.
func (t *trainer) startAt(start []float64) {
	for _, o := range []*objective{t.plain, t.better} {
		o.start = o.fromDesign(start)
		copy(o.Weights, o.start)
	}
}
