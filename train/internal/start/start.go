// Package start chooses the weights that a fit begins with. [Choose] takes a design, and gives
// the model's own values where it has any, and otherwise zeros, random values, or for a curve or
// a small likelihood the best that a search finds.
package start

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
)

// Options say how to choose the weights that the model leaves at zero.
type Options struct {
	Random bool // draw them all
	Search bool // search for them, where that suits the model
	// Weights and State are those of a fitted model to go on from, or nil.
	Weights, State []float64
}

// A Start is where a fit begins.
type Start struct {
	Weights []float64 // on the design
	// Minima are where the tries of a search ended, the lowest first.
	Minima []minimize.End
	Notes  message.Notes
}

// Choose returns the start for a design whose graphs have not been moved yet.
func Choose(ctx context.Context, d *design.Design, o Options) (s Start, err error) {
	if o.Weights != nil {
		if err := cmp.Or(d.Direct.SetWeights(o.Weights), d.Direct.SetState(o.State)); err != nil {
			return s, fmt.Errorf("the model to go on from is a different one: %w", err)
		}
		return Start{Weights: slices.Clone(o.Weights)}, nil
	}
	s.Weights = slices.Clone(d.Direct.Weights)
	open := slices.DeleteFunc(slices.Clone(d.Direct.Layout), func(p graph.Param) bool {
		_, given := d.Model.Start[p.Name]
		return given || !isZero(s.Weights, p)
	})
	draw := drawer(d, s.Weights)
	switch {
	case len(open) == 0:
	case o.Random:
		draw(open, false)
	case o.Search && isSearched(d):
		fill(s.Weights, open, func(int) float64 { return math.NaN() })
		if err = s.search(ctx, d); err != nil || s.Minima != nil {
			return s, err
		}
		fill(s.Weights, open, func(int) float64 { return 0 })
	case d.Structure.Spec.Kind != "formula" && !d.Structure.ByColumns:
		return s, nil // a model in Go can ask for a random start itself
	}
	if d.Squares.Solution == nil {
		err = s.leaveZero(d.Conditioned, open, draw)
	}
	return s, err
}

// isZero reports whether a parameter's part of some weights, or of a gradient, is all zeros.
func isZero(numbers []float64, p graph.Param) bool {
	return !slices.ContainsFunc(numbers[p.Offset:][:p.Size], func(v float64) bool { return v != 0 })
}

// leaveZero draws again the open parameters that have no slope, or all of them if
// the loss is undefined. Later tries suit a loss that needs positive weights.
func (s *Start) leaveZero(o *design.Objective, open []graph.Param, draw func([]graph.Param, bool)) error {
	const tries = 6
	gradient := make([]float64, len(s.Weights))
	for try := 0; try < tries && len(open) > 0; try++ {
		loss, err := o.LossAt(gradient, o.FromDesign(s.Weights))
		if err != nil {
			return err
		}
		stuck := open
		if basic.Finite(loss) && basic.AllFinite(gradient) {
			stuck = slices.DeleteFunc(slices.Clone(open), func(p graph.Param) bool { return try > 0 || !isZero(gradient, p) })
		}
		if len(stuck) == 0 {
			break
		}
		if try == 0 {
			s.noteRandom(stuck)
		}
		draw(stuck, try%2 == 1)
	}
	return nil
}

func (s *Start) noteRandom(params []graph.Param) {
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	s.Notes.Add("The loss is flat or undefined at zero, so the start is at seeded random values for %s.", basic.List(names, "and"))
}

// drawer returns the function that gives parameters seeded random values in w.
func drawer(d *design.Design, w []float64) func(params []graph.Param, positive bool) {
	random := rand.New(rand.NewPCG(d.Seed, 4))
	return func(params []graph.Param, positive bool) {
		scales := d.Direct.Scales()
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
