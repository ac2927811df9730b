package train

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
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
	if slices.ContainsFunc(runs, func(r *Run) bool { return len(r.Weights) != len(runs[0].Weights) }) {
		return nil, errors.New("the runs of a landscape must be of one model: give those of one sweep")
	}
	late, release := afterGrace(ctx)
	defer release()
	v, err := runs[0].surface.newSampler(late, len(runs[0].Weights))
	if err != nil {
		return nil, err
	}
	defer v.graph.Close()

	l := v.landscape(runs)
	if part := l.hiddenZigzag(); part != nil && v.err == nil && v.sample == 0 { // a sample's valley lies elsewhere
		l.CloseUp = v.landscape([]*Run{part})
	}
	return l, unlessInterrupted(ctx, v.err)
}

// pathsInView returns the parts of the paths that the picture should be framed on.
// A run that blows up would shrink all else to a dot.
func pathsInView(runs []*Run) (paths [][]Waypoint) {
	const (
		rise = 30   // times the first loss: the start then still takes a fifth of the view
		vast = 1e60 // a weight whose powers would overflow
	)
	if sound := slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return r.Status == Diverged }); len(sound) > 0 {
		runs = sound
	}
	for _, run := range runs {
		first, end := run.Path[0].Loss, len(run.Path)
		for i, point := range run.Path[1:] {
			lost := !basic.Finite(point.Loss) || !(floats.Norm(point.Weights, math.Inf(1)) < vast)
			blownUp := run.Status == Diverged && i > 0 && math.Abs(point.Loss-first) > rise*math.Abs(first)
			if lost || blownUp {
				end = i + 1
				break
			}
		}
		paths = append(paths, run.Path[:end])
	}
	return paths
}
