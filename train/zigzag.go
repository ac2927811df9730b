package train

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// closeUpSteps is enough to show a zigzag, and few enough to tell its steps apart.
const closeUpSteps = 24

// hiddenZigzag returns the run with the highest rate that zigzags without diverging,
// cut down to some of those steps, if the landscape is too wide to show them.
// Otherwise it returns nil.
func (l *Landscape) hiddenZigzag() *Run {
	const visible = 0.03 // a step's length, as a share of the view
	runs := slices.SortedFunc(slices.Values(l.Runs), func(a, b *Run) int { return cmp.Compare(b.Rate, a.Rate) })
	for _, run := range runs {
		zigzag := longestZigzag(run.Path)
		if run.Status == Diverged || len(zigzag) <= closeUpSteps || len(l.Axes) == 1 {
			continue
		}
		a, b, c := l.Project(zigzag[1].Weights), l.Project(zigzag[2].Weights), l.Project(zigzag[3].Weights)
		across, up := (a[0]+c[0])/2-b[0], (a[1]+c[1])/2-b[1]
		if math.Hypot(across/(l.X[len(l.X)-1]-l.X[0]), up/(l.Y[len(l.Y)-1]-l.Y[0])) > visible {
			return nil
		}
		// At first it is mixed with other motions, and at last lost in rounding.
		part := *run
		part.Path = zigzag[min(2*closeUpSteps, (len(zigzag)-closeUpSteps)/4):][:closeUpSteps+1]
		return &part
	}
	return nil
}

// longestZigzag returns the longest stretch of single steps, each of which turns
// back from the one before.
func longestZigzag(path []Waypoint) (longest []Waypoint) {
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
