package start

import (
	"context"
	"math"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/pipeline"
)

// SearchRows is the most rows that a search looks at.
const SearchRows = 1000

// isSearched reports whether a model may have several minima, and few enough weights to look for the
// lowest. That is a curve, or a typed loss that is more than a function of one product X·W.
func isSearched(d *design.Design) bool {
	const mostWeights = 12
	s, products := d.Structure, 0
	for _, p := range s.Layout {
		products += basic.OneIf(p.FeatureAxis >= 0)
	}
	small := s.Spec.Kind == "formula" && d.Size() <= mostWeights && !s.Network && !d.Model.NoData
	return s.ByColumns && d.HasJacobian() || small && (!s.Linear || products > 1)
}

// search replaces the NaNs in the weights by the best values that it finds.
func (s *Start) search(ctx context.Context, d *design.Design) error {
	o, data, squares := d.Direct, pipeline.Sample(d.Data, SearchRows), d.HasJacobian()
	if data.X != d.Data.X || d.Model.HasPenalty() {
		g, err := graph.New(d.Unpenalised(), data, d.Machine...)
		if err != nil || g.Size() != d.Size() {
			return nil //nolint:nilerr // the model is tied to its rows, and does without a search
		}
		defer g.Close()
		o = design.NewObjective(g)
	}
	search := minimize.Search{Function: o.Function(ctx, o.TwiceDifferentiable()), Start: s.Weights, Seed: d.Seed}
	for _, name := range data.Features[basic.OneIf(data.Intercept):] {
		search.Samples = append(search.Samples, data.Column(name))
	}
	if squares {
		search.Function = minimize.Function{Squares: o.SumOfSquares()}
	} else if data.Y != nil {
		search.Samples = append(search.Samples, data.Y.Float64s())
	}
	if d.Structure.Periodic && data.Y != nil {
		search.Hints = frequencyHints(search, data.Y.Float64s(), d.Train.Rows())
	}
	ends, err := search.Run(ctx)
	if err != nil || len(ends) == 0 {
		return err
	}
	if len(ends) > 1 {
		s.Notes.Add("The start is the best of %d seeded tries.", len(ends))
	}
	best := plainest(ends, nil)
	if d.Structure.Periodic {
		if best, ends, err = plainestCycle(ctx, search, ends, data.X.Shape()[0]); err != nil {
			return err
		}
	}
	s.Minima = ends
	copy(s.Weights, best.W)
	return nil
}

// plainest returns, of the ends that tie for the lowest loss, the least contrived and then the one with
// the fewest negative weights, phases apart. A sign is often arbitrary, as under a square.
func plainest(sorted []minimize.End, phases []int) minimize.End {
	const tie, alike = 1e-6, 1.5
	negatives := func(e minimize.End) (count int) {
		for j, w := range e.W {
			count += basic.OneIf(math.Signbit(w) && !slices.Contains(phases, j))
		}
		return count
	}
	best := sorted[0]
	for _, e := range sorted {
		plainer := e.Sensitivity*alike < best.Sensitivity || e.Sensitivity < alike*best.Sensitivity && negatives(e) < negatives(best)
		if plainer && e.Loss <= sorted[0].Loss+tie*math.Abs(sorted[0].Loss) {
			best = e
		}
	}
	return best
}
