package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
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
}

// NewLandscape surveys the loss around one run, or the runs of one sweep, which
// must have been made with [Settings.KeepPath].
//
// It does a fixed amount of arithmetic, a second or two's worth: on large data the
// grid is coarser, and then the loss is of a sample of the rows. If ctx is
// cancelled, it soon returns the landscape without its Loss.
func NewLandscape(ctx context.Context, runs ...*Run) (*Landscape, error) {
	if len(runs) == 0 || slices.ContainsFunc(runs, func(r *Run) bool { return r == nil || r.surface == nil }) {
		return nil, errors.New("a landscape needs the paths of runs: train with KeepPath set")
	}
	s := runs[0].surface
	if slices.ContainsFunc(runs, func(r *Run) bool { return len(r.Weights) != len(runs[0].Weights) }) {
		return nil, errors.New("the runs of a landscape must be of one model: give those of one sweep")
	}
	paths := pathsInView(runs)
	points := slices.Concat(paths...)
	lowest := slices.MinFunc(points, func(a, b Waypoint) int { return cmp.Compare(a.Loss, b.Loss) })
	l := &Landscape{Plane: newPlane(paths, lowest.Weights, runs[0].Weights), Runs: runs}
	if s.squares != nil {
		l.Optimum = s.squares.solution.Weights
	}

	late, release := afterGrace(ctx)
	defer release()
	g, side, err := s.graph(late, l)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	v := &survey{Landscape: l, ctx: late, graph: g}
	v.frame(points, lowest, side)
	v.fill()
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

// A surface is what it takes to find a problem's loss again, once training is over.
type surface struct {
	blank   Predictor
	train   *datasets.Set
	squares *leastSquares
}

// The work on a grid.
const (
	gridWork  = 2e10 // multiply-adds
	finest    = 241  // points along a side
	adequate  = 49   // rather than have fewer, the rows are sampled
	coarsest  = 17
	leastRows = 200
)

// graph returns a graph of the loss, and the side of the grid that it can afford.
func (s *surface) graph(ctx context.Context, l *Landscape) (g *graph.Graph, side int, err error) {
	const perRow, perRun = 40, 2e4 // multiply-adds, beyond one for each row and weight
	rowCost := float64(len(l.Origin) + perRow)
	data := graph.Data{X: s.train.X, Y: s.train.Y}
	if s.squares != nil && s.train.Rows() > s.train.Cols()+2 {
		data = s.blank.dataOf(s.squares.factor.Compressed())
	} else {
		rows := max(leastRows, int(gridWork/(adequate*adequate)/rowCost))
		if rows < s.train.Rows() && s.blank.structure.RowWise && len(l.Origin) < s.train.Rows() {
			data, l.Sample = sample(data, rows), rows
		}
		data = s.blank.dataOf(s.blank.scaler.Design(data.X), data.Y)
	}
	g, err = graph.New(s.blank.model, data, fused.Until(ctx))
	side = int(math.Sqrt(gridWork / (float64(data.X.Shape()[0])*rowCost + perRun)))
	return g, max(coarsest, min(side, finest)), err
}

// A survey fills in a landscape. After an error, it finds only NaN.
type survey struct {
	*Landscape
	ctx   context.Context
	graph *graph.Graph
	err   error
}

func (v *survey) lossAt(place [2]float64) float64 {
	if v.err = cmp.Or(v.err, context.Cause(v.ctx)); v.err != nil {
		return math.NaN()
	}
	v.weightsAt(v.graph.Weights, place)
	loss, err := v.graph.Forward()
	v.err = err
	return loss
}

// frame chooses the grid: around the points, with a margin.
func (v *survey) frame(points []Waypoint, lowest Waypoint, side int) {
	const (
		margin     = 1.3
		comparable = 5 // sides within this ratio are made equal, so that angles are true
	)
	var middle, half [2]float64
	for k := range v.Axes {
		low, high := v.extent(points, k)
		middle[k], half[k] = (low+high)/2, margin*(high-low)/2
		half[k] = v.widen(half[k], k, points[0], lowest)
	}
	if longer := max(half[0], half[1]); longer < comparable*min(half[0], half[1]) {
		half = [2]float64{longer, longer}
	}
	v.X, v.Y = floats.Span(make([]float64, side), middle[0]-half[0], middle[0]+half[0]), []float64{0}
	if len(v.Axes) == 2 {
		v.Y = floats.Span(make([]float64, side), middle[1]-half[1], middle[1]+half[1])
	}
}

// extent returns the range of the points along an axis, and of the optimum if that
// is near enough not to dwarf them.
func (v *survey) extent(points []Waypoint, k int) (low, high float64) {
	const near = 3 // times the range
	low, high = math.Inf(1), math.Inf(-1)
	for _, point := range points {
		at := v.Project(point.Weights)[k]
		low, high = min(low, at), max(high, at)
	}
	if v.Optimum == nil || v.Names == nil {
		return low, high
	}
	if at := v.Project(v.Optimum)[k]; max(low-at, at-high) < near*(high-low) {
		return min(low, at), max(high, at)
	}
	return low, high
}

// widen returns half the width of the view along an axis. Where the paths are too
// short to show a shape, that is as far as it takes for the loss to rise clearly.
func (v *survey) widen(half float64, k int, first, lowest Waypoint) float64 {
	const (
		faint     = 1e-7 // a change in the loss, as a share of it
		narrowest = 1e-4 // as a share of the weight, or of 1 if that is zero
		doublings = 30
	)
	centre := v.Project(lowest.Weights)
	floor := v.lossAt(centre)
	rise := func(distance float64) float64 {
		left, right := centre, centre
		left[k], right[k] = left[k]-distance, right[k]+distance
		return max(math.Abs(v.lossAt(left)-floor), math.Abs(v.lossAt(right)-floor))
	}
	plain := max(first.Loss-lowest.Loss, math.Abs(floor))
	size := cmp.Or(math.Abs(centre[k]), 1)
	if half > faint*math.Abs(centre[k]) && !(rise(half) <= faint*plain) {
		return half
	}
	for i := range doublings {
		if distance := math.Ldexp(narrowest*size, i); !(rise(distance) <= plain) {
			return max(half, distance)
		}
	}
	return max(half, size) // the loss is flat
}

func (v *survey) fill() {
	losses := make([][]float64, len(v.Y))
	for i, y := range v.Y {
		for _, x := range v.X {
			losses[i] = append(losses[i], v.lossAt([2]float64{x, y}))
		}
	}
	if v.err == nil {
		v.Loss = losses
	}
}
