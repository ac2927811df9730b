package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/internal/landscape"
	"github.com/descent/descent/train/internal/pipeline"
)

// A Landscape is the training loss on a grid around the paths of some runs.
type Landscape struct {
	Plane
	Runs []*Run
	// Loss[i][j] is the loss at the place (X[j], Y[i]). With one weight, Y is just
	// a zero. Loss is nil if the work on it was interrupted.
	X, Y []float64
	Loss [][]float64
	// Sample is the number of rows that the loss is of, or 0 if it is of them all.
	Sample int
	// Optimum has the weights of the least loss, as trained, if they are known.
	Optimum []float64
	// CloseUp is of a few steps of one run, if that has a zigzag too fine to see here.
	CloseUp *Landscape
}

// A Plane is a slice through the weights as trained. Its point (x, y) is Origin + x·Axes[0] + y·Axes[1].
type Plane = landscape.Plane

// A surface is what it takes to find a problem's loss again, once training is over.
type surface struct {
	pipeline.Pipeline
	train   *datasets.Set
	squares design.LeastSquares
}

// NewLandscape surveys the loss around one run, or the runs of one sweep, which
// must have been made with [Settings.KeepPath].
//
// It does a fixed amount of arithmetic, a few seconds' worth at most: on large data the
// grid is coarser, and then the loss is of a sample of the rows. If ctx is
// cancelled, it soon returns the landscape without its Loss.
func NewLandscape(ctx context.Context, runs ...*Run) (*Landscape, error) {
	if len(runs) == 0 || slices.ContainsFunc(runs, func(r *Run) bool { return r == nil || r.surface == nil }) {
		return nil, errors.New("a landscape needs the paths of runs: train with KeepPath set")
	}
	if slices.ContainsFunc(runs, func(r *Run) bool { return r.Size != runs[0].Size }) {
		return nil, errors.New("the runs of a landscape must be of one model: give those of one sweep")
	}
	late, release := interrupt.AfterGrace(ctx)
	defer release()
	g, sample, side, err := runs[0].surface.affordable(late, len(runs[0].Weights))
	if err != nil {
		return nil, err
	}
	defer g.Close()

	s := landscape.Surface{Names: g.Names(), Side: side}
	if solution := runs[0].surface.squares.Solution; solution != nil {
		s.Optimum = solution.Weights
	}
	s.Loss = func(weights []float64) (loss float64) { // after an error, it finds only NaN
		if err = cmp.Or(err, context.Cause(late)); err != nil {
			return math.NaN()
		}
		copy(g.Weights, weights)
		loss, err = g.Forward()
		return loss
	}
	survey := func(runs ...*Run) (*Landscape, *landscape.Grid) {
		grid := s.Survey(pathsOf(runs))
		if err != nil {
			grid.Loss = nil
		}
		return &Landscape{Plane: grid.Plane, Runs: runs, X: grid.X, Y: grid.Y, Loss: grid.Loss, Sample: sample, Optimum: s.Optimum}, grid
	}
	l, grid := survey(runs...)
	if i, steps := grid.HiddenZigzag(pathsOf(runs)); steps != nil && err == nil && sample == 0 { // a sample's valley lies elsewhere
		part := *runs[i]
		part.Path = steps
		l.CloseUp, _ = survey(&part)
	}
	return l, interrupt.Ignore(ctx, err)
}

func pathsOf(runs []*Run) (paths []landscape.Path) {
	for _, run := range runs {
		paths = append(paths, landscape.Path{Points: run.Path, Rate: run.Rate, Diverged: run.Status == Diverged})
	}
	return paths
}

// affordable returns a graph of the loss, the number of its rows if they are only a sample, and
// the side of a grid that takes about a second on it.
func (s *surface) affordable(ctx context.Context, weights int) (g *graph.Graph, sample, side int, err error) {
	const (
		work                       = 1e10        // multiply-adds
		coarsest, adequate, finest = 17, 49, 241 // points along a side; rather than be inadequate, it samples the rows
		leastRows                  = 200
		perBuiltInRow, perOtherRow = 40, 600 // beyond one for each weight: any formula may hold a slow power or two
	)
	rowCost := float64(weights + perOtherRow)
	if s.IsBuiltIn() {
		rowCost = float64(weights + perBuiltInRow)
	}
	g, sample, err = s.graphOn(ctx, max(leastRows, int(work/(adequate*adequate)/rowCost)))
	if sample > 0 && (err != nil || g.Size() != weights) { // the model is tied to its rows
		g, sample, err = s.graphOn(ctx, s.train.Rows())
	}
	if err != nil {
		return nil, 0, 0, err
	}
	return g, sample, max(coarsest, int(min(finest, math.Sqrt(work/rowCost/float64(g.Data().X.Shape()[0]))))), nil
}

// graphOn returns a graph of the loss on at most so many rows, and their number if
// they are only a sample.
func (s *surface) graphOn(ctx context.Context, rows int) (g *graph.Graph, sampled int, err error) {
	var data graph.Data
	switch {
	case s.squares.Factor != nil && s.train.Rows() > s.train.Cols()+2:
		data = s.DataOf(s.squares.Factor.Compressed())
	case s.train.Rows() > rows:
		data, sampled = s.Data(s.train.Take(basic.Sample(s.train.Rows(), rows))), rows
	default:
		data = s.Data(s.train)
	}
	g, err = graph.New(s.Model, data, fused.Until(ctx))
	return g, sampled, err
}
