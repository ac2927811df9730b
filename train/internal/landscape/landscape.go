// Package landscape finds the loss around the paths of some runs. [Surface.Survey] takes the paths
// and a loss function, chooses the plane that holds most of them, and gives the loss on a grid in it.
package landscape

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/journal"
)

// A Path is where one run went.
type Path struct {
	Points   []journal.Waypoint
	Rate     float64
	Diverged bool
}

// A Surface is a loss to survey.
type Surface struct {
	Loss    func(weights []float64) float64
	Names   []string  // of the weights
	Optimum []float64 // nil if it is unknown
	Side    int       // of the grid, in points
}

// A Grid holds the loss at places in a plane. Loss[i][j] is that at (X[j], Y[i]).
type Grid struct {
	Plane
	X, Y []float64
	Loss [][]float64
}

// Survey returns a grid around the paths.
func (s *Surface) Survey(paths []Path) *Grid {
	inView := partsInView(paths)
	points := slices.Concat(inView...)
	lowest := slices.MinFunc(points, func(a, b journal.Waypoint) int { return cmp.Compare(a.Loss, b.Loss) })
	g := &Grid{Plane: newPlane(inView, lowest.Weights, s.Names)}
	s.frame(g, points, lowest)
	g.Loss = make([][]float64, len(g.Y))
	weights := make([]float64, len(g.Origin))
	for i, y := range g.Y {
		for _, x := range g.X {
			g.Loss[i] = append(g.Loss[i], s.Loss(g.weightsAt(weights, [2]float64{x, y})))
		}
	}
	return g
}

// partsInView returns the parts of the paths that the picture should be framed on.
// A run that blows up would shrink all else to a dot.
func partsInView(paths []Path) (parts [][]journal.Waypoint) {
	const (
		rise = 30   // times the first loss: the start then still takes a fifth of the view
		vast = 1e60 // a weight whose powers would overflow
	)
	if sound := slices.DeleteFunc(slices.Clone(paths), func(p Path) bool { return p.Diverged }); len(sound) > 0 {
		paths = sound
	}
	for _, path := range paths {
		first, end := path.Points[0].Loss, len(path.Points)
		for i, point := range path.Points[1:] {
			lost := !basic.Finite(point.Loss) || !(floats.Norm(point.Weights, math.Inf(1)) < vast)
			blownUp := path.Diverged && i > 0 && math.Abs(point.Loss-first) > rise*math.Abs(first)
			if lost || blownUp {
				end = i + 1
				break
			}
		}
		parts = append(parts, path.Points[:end])
	}
	return parts
}
