package start

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/pipeline"
)

// SearchRows is the most rows that a search looks at.
const SearchRows = 1000

// search replaces the NaNs in a curve's weights by the best values that it finds.
func (s *Start) search(ctx context.Context, d *design.Design) error {
	o, data := d.Direct, pipeline.Sample(d.Data, SearchRows)
	if data.X != d.Data.X || d.Model.HasPenalty() {
		g, err := graph.New(d.Unpenalised(), data, d.Machine...)
		if err != nil {
			return err
		}
		defer g.Close()
		o = design.NewObjective(g)
	}
	search := minimize.Search{Function: minimize.Function{Squares: o.SumOfSquares()}, Start: s.Weights, Seed: d.Seed}
	x, cols := data.X.Float64s(), data.X.Shape()[1]
	search.Samples = make([][]float64, cols)
	for i, v := range x {
		search.Samples[i%cols] = append(search.Samples[i%cols], v)
	}
	ends, err := search.Run(ctx)
	if err != nil || len(ends) == 0 {
		return err
	}
	if len(ends) > 1 {
		s.Notes.Add("The start is the best of %d seeded tries.", len(ends))
	}
	s.Minima = ends
	copy(s.Weights, plainest(ends).W)
	return nil
}

// plainest returns, of the ends that tie for the lowest loss, the least contrived
// and then the one with the fewest negative weights. A sign is often arbitrary, as
// under a square.
func plainest(sorted []minimize.End) minimize.End {
	const tie, alike = 1e-6, 1.5
	negatives := func(e minimize.End) int { return floats.Count(math.Signbit, e.W) }
	best := sorted[0]
	for _, e := range sorted {
		plainer := e.Strain*alike < best.Strain || e.Strain < alike*best.Strain && negatives(e) < negatives(best)
		if plainer && e.Loss <= sorted[0].Loss*(1+tie) {
			best = e
		}
	}
	return best
}
