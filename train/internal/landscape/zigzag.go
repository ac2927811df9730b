package landscape

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/journal"
)

// closeUpSteps is enough to show a zigzag, and few enough to tell its steps apart.
const closeUpSteps = 24

// HiddenZigzag finds the path with the highest rate that zigzags without diverging. If the grid is
// too wide to show that, it returns the path's index and some of those steps, and otherwise no steps.
func (g *Grid) HiddenZigzag(paths []Path) (index int, steps []journal.Waypoint) {
	const visible = 0.03 // a step's length, as a share of the view
	order := basic.Range(0, len(paths))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(paths[j].Rate, paths[i].Rate) })
	for _, i := range order {
		zigzag := longestZigzag(paths[i].Points)
		if paths[i].Diverged || len(zigzag) <= closeUpSteps || len(g.Axes) == 1 {
			continue
		}
		a, b, c := g.Project(zigzag[1].Weights), g.Project(zigzag[2].Weights), g.Project(zigzag[3].Weights)
		across, up := (a[0]+c[0])/2-b[0], (a[1]+c[1])/2-b[1]
		if math.Hypot(across/(g.X[len(g.X)-1]-g.X[0]), up/(g.Y[len(g.Y)-1]-g.Y[0])) > visible {
			return 0, nil
		}
		// At first it is mixed with other motions, and at last lost in rounding.
		return i, zigzag[min(2*closeUpSteps, (len(zigzag)-closeUpSteps)/4):][:closeUpSteps+1]
	}
	return 0, nil
}

// longestZigzag returns the longest stretch of single steps, each of which turns
// back from the one before.
func longestZigzag(path []journal.Waypoint) (longest []journal.Waypoint) {
	size := len(path[0].Weights)
	before, step := make([]float64, size), make([]float64, size)
	start := 0
	for i := 1; i < len(path) && path[i].Step == i; i++ {
		floats.SubTo(step, path[i].Weights, path[i-1].Weights)
		if !(floats.Dot(before, step) < -leastMove*leastMove*floats.Dot(path[i].Weights, path[i].Weights)) {
			start = i - 1
		}
		if i+1-start > len(longest) {
			longest = path[start : i+1]
		}
		before, step = step, before
	}
	return longest
}
