package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/lstsq"
)

// A surface is what it takes to find a problem's loss again, once training is over.
type surface struct {
	blank   Predictor
	train   *datasets.Set
	factor  *lstsq.Factor
	squares *leastSquares
}

// The work on a grid.
const (
	gridWork  = 1e10 // multiply-adds: about a second
	finest    = 241  // points along a side
	adequate  = 49   // rather than have fewer, the rows are sampled
	coarsest  = 17
	leastRows = 200
)

// A sampler finds the loss on grids, to make landscapes. After an error, it finds only NaN.
type sampler struct {
	ctx     context.Context
	graph   *graph.Graph
	side    int // of the grid that it can afford
	sample  int // the rows in the graph, or 0 if it stands for them all
	optimum []float64
	err     error
}

func (s *surface) newSampler(ctx context.Context, weights int) (v *sampler, err error) {
	// Multiply-adds, beyond one for each weight. Any formula may hold a slow power or two.
	const perBuiltInRow, perOtherRow = 40, 600
	rowCost := float64(weights + perOtherRow)
	if isBuiltIn(s.blank.structure.Spec) {
		rowCost = float64(weights + perBuiltInRow)
	}
	rows := max(leastRows, int(gridWork/(adequate*adequate)/rowCost))
	v = &sampler{ctx: ctx}
	v.graph, v.sample, err = s.graphOf(ctx, rows)
	if v.sample > 0 && (err != nil || len(v.graph.Weights) != weights) { // the model is tied to its rows
		v.graph, v.sample, err = s.graphOf(ctx, s.train.Rows())
	}
	if err != nil {
		return nil, err
	}
	affordable := math.Sqrt(gridWork / rowCost / float64(v.graph.Data().X.Shape()[0]))
	v.side = max(coarsest, int(min(affordable, finest)))
	if s.squares != nil {
		v.optimum = s.squares.solution.Weights
	}
	return v, nil
}

// graphOf returns a graph of the loss on at most so many rows, and their number if
// they are only a sample.
func (s *surface) graphOf(ctx context.Context, rows int) (g *graph.Graph, sampled int, err error) {
	var data graph.Data
	switch {
	case s.factor != nil && s.train.Rows() > s.train.Cols()+2:
		data = s.blank.dataOf(s.factor.Compressed())
	case s.train.Rows() > rows:
		data, sampled = s.blank.data(s.train.Take(spreadRows(s.train.Rows(), rows))), rows
	default:
		data = s.blank.data(s.train)
	}
	g, err = graph.New(s.blank.model, data, fused.Until(ctx))
	return g, sampled, err
}

func (v *sampler) landscape(runs []*Run) *Landscape {
	paths := pathsInView(runs)
	points := slices.Concat(paths...)
	lowest := slices.MinFunc(points, func(a, b Waypoint) int { return cmp.Compare(a.Loss, b.Loss) })
	l := &Landscape{Plane: newPlane(paths, lowest.Weights, runs[0].Weights), Runs: runs, Sample: v.sample, Optimum: v.optimum}
	v.frame(l, points, lowest)
	losses := make([][]float64, len(l.Y))
	for i, y := range l.Y {
		for _, x := range l.X {
			losses[i] = append(losses[i], v.lossAt(l, [2]float64{x, y}))
		}
	}
	if v.err == nil {
		l.Loss = losses
	}
	return l
}

func (v *sampler) lossAt(l *Landscape, place [2]float64) float64 {
	if v.err = cmp.Or(v.err, context.Cause(v.ctx)); v.err != nil {
		return math.NaN()
	}
	l.weightsAt(v.graph.Weights, place)
	loss, err := v.graph.Forward()
	v.err = err
	return loss
}

// frame chooses the grid: around the points, with a margin.
func (v *sampler) frame(l *Landscape, points []Waypoint, lowest Waypoint) {
	const (
		margin  = 1.3
		similar = 5 // sides within this ratio are made equal, so that angles are true
	)
	var middle, half [2]float64
	for k := range l.Axes {
		low, high := l.extent(points, k)
		middle[k], half[k] = (low+high)/2, margin*(high-low)/2
		half[k] = v.widen(l, half[k], k, points[0], lowest)
	}
	if longer := max(half[0], half[1]); longer < similar*min(half[0], half[1]) {
		half = [2]float64{longer, longer}
	}
	l.X, l.Y = floats.Span(make([]float64, v.side), middle[0]-half[0], middle[0]+half[0]), []float64{0}
	if len(l.Axes) == 2 {
		l.Y = floats.Span(make([]float64, v.side), middle[1]-half[1], middle[1]+half[1])
	}
}

// extent returns the range of the points along an axis, and of the optimum if that
// is near enough not to dwarf them.
func (l *Landscape) extent(points []Waypoint, k int) (low, high float64) {
	const near = 3 // times the range
	low, high = math.Inf(1), math.Inf(-1)
	for _, point := range points {
		at := l.Project(point.Weights)[k]
		low, high = min(low, at), max(high, at)
	}
	if l.Optimum == nil || l.Names == nil {
		return low, high
	}
	if at := l.Project(l.Optimum)[k]; max(low-at, at-high) < near*(high-low) {
		return min(low, at), max(high, at)
	}
	return low, high
}

// widen returns half the width of the view along an axis. Where the paths are too
// short to show a shape, that is as far as it takes for the loss to rise clearly.
func (v *sampler) widen(l *Landscape, half float64, k int, first, lowest Waypoint) float64 {
	const (
		faint     = 1e-7 // a change in the loss, as a share of it
		narrowest = 1e-4 // as a share of the weight, or of 1 if that is zero
		doublings = 30
	)
	centre := l.Project(lowest.Weights)
	floor := v.lossAt(l, centre)
	rise := func(distance float64) float64 {
		left, right := centre, centre
		left[k], right[k] = left[k]-distance, right[k]+distance
		return max(math.Abs(v.lossAt(l, left)-floor), math.Abs(v.lossAt(l, right)-floor))
	}
	plain := max(first.Loss-lowest.Loss, math.Abs(floor))
	size := cmp.Or(math.Abs(centre[k]), 1)
	if half > faint*math.Abs(centre[k]) && !(rise(half) <= faint*plain) {
		return half
	}
	if plain == 0 { // it began at a loss of zero, which gives no measure
		return max(half, size)
	}
	for i := range doublings {
		if distance := math.Ldexp(narrowest*size, i); !(rise(distance) <= plain) {
			return max(half, distance)
		}
	}
	return max(half, size) // the loss is flat
}
