package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"
)

// A grid holds a function's values at even steps: grid[i][j] is at the place
// (j, i), once both are scaled to run from 0 to 1.
type grid [][]float64

// A contour is all the lines along which a grid has one value.
type contour struct {
	level float64
	lines []plotter.XYs
}

// contours returns about n of them. Gonum's own tracer cannot go round a NaN, and
// does not give its lines out to be labelled.
func (g grid) contours(n int) (all []contour) {
	const fine = 120 // points along a side: no corner then shows
	for len(g) < fine {
		g = g.doubled().transposed().doubled().transposed()
	}
	for _, level := range g.levels(n) {
		all = append(all, contour{level, g.trace(level)})
	}
	return all
}

// doubled has a value between each two of a row. It is exact for a quadratic.
func (g grid) doubled() grid {
	finer := make(grid, len(g))
	for i, row := range g {
		for j := range len(row) - 1 {
			finer[i] = append(finer[i], row[j], between(row, j))
		}
		finer[i] = append(finer[i], row[len(row)-1])
	}
	return finer
}

// between interpolates halfway from row[j] to the next, by the gentler of the bends
// on either side. The sharper may be a kink or a cliff, and would dig a false valley.
func between(row []float64, j int) float64 {
	bend := func(j int) float64 {
		j = max(1, min(j, len(row)-2))
		return row[j-1] - 2*row[j] + row[j+1]
	}
	mean, left, right := (row[j]+row[j+1])/2, bend(j), bend(j+1)
	if !drawable(left) {
		left = right
	} else if !drawable(right) {
		right = left
	}
	if left*right > 0 && drawable(left*right) {
		return mean - math.Copysign(min(math.Abs(left), math.Abs(right)), left)/8
	}
	return mean
}

func (g grid) transposed() grid {
	t := make(grid, len(g[0]))
	for _, row := range g {
		for j, v := range row {
			t[j] = append(t[j], v)
		}
	}
	return t
}

// levels returns round values whose contours would be evenly spaced rings in a bowl.
// They go by the area that each encloses, which suits a loss of any steepness.
func (g grid) levels(n int) (levels []float64) {
	const rounding = 1e-12 // differences below this share of the values are noise
	values := slices.DeleteFunc(slices.Concat(g...), func(v float64) bool { return !drawable(v) })
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	enclosing := func(ring float64) float64 {
		return values[int(math.Pow(ring/float64(n+1), 2)*float64(len(values)-1))]
	}
	for k := range n {
		low, high := enclosing(float64(k)+1.1), enclosing(float64(k)+1.5)
		if high-low > rounding*math.Abs(high) {
			levels = append(levels, roundest(low, high))
		}
	}
	return slices.Compact(levels)
}

// roundest returns a number between low and high that has the fewest digits.
func roundest(low, high float64) float64 {
	for digits := 0; ; digits++ {
		v, _ := strconv.ParseFloat(strconv.FormatFloat((low+high)/2, 'e', digits, 64), 64)
		if low <= v && v <= high {
			return v
		}
	}
}

// An edge joins the point (i, j) of a grid to the next one up, or else to the right.
type edge struct {
	i, j int
	up   bool
}

// trace returns the lines at a level, by marching squares.
func (g grid) trace(level float64) (lines []plotter.XYs) {
	next, starts := g.crossings(level)
	continued := map[edge]bool{}
	for _, to := range next {
		continued[to] = true
	}
	// Open lines go first, so that none is entered halfway. What is left is loops.
	open := slices.DeleteFunc(slices.Clone(starts), func(e edge) bool { return continued[e] })
	for _, e := range append(open, starts...) {
		line := plotter.XYs{g.crossing(e, level)}
		for to, ok := next[e]; ok; to, ok = next[e] {
			delete(next, e)
			line, e = append(line, g.crossing(to, level)), to
		}
		if len(line) > 1 {
			lines = append(lines, line)
		}
	}
	return lines
}

// crossings returns the edge by which a line leaves each cell, for the edge by which
// it enters, and the latter in order. Lines keep the lower values on one side.
func (g grid) crossings(level float64) (next map[edge]edge, starts []edge) {
	next = map[edge]edge{}
	for i := range len(g) - 1 {
		for j := range len(g[i]) - 1 {
			corners := [4]float64{g[i][j], g[i][j+1], g[i+1][j+1], g[i+1][j]}
			sides := [4]edge{{i, j, false}, {i, j + 1, true}, {i + 1, j, false}, {i, j, true}}
			below := func(corner int) bool { return corners[corner%4] < level }
			sum := floats.Sum(corners[:])
			turn := 1 // at a saddle, the middle decides which corners are joined
			if sum/4 < level {
				turn = 3
			}
			for from := range 4 {
				if below(from) || !below(from+1) || !drawable(sum) {
					continue
				}
				to := from + turn
				for !below(to) || below(to+1) {
					to += turn
				}
				next[sides[from]], starts = sides[to%4], append(starts, sides[from])
			}
		}
	}
	return next, starts
}

// crossing returns the place on an edge that has the level.
func (g grid) crossing(e edge, level float64) plotter.XY {
	x, y, here := float64(e.j), float64(e.i), g[e.i][e.j]
	if e.up {
		y += (level - here) / (g[e.i+1][e.j] - here)
	} else {
		x += (level - here) / (g[e.i][e.j+1] - here)
	}
	return plotter.XY{X: x / float64(len(g[0])-1), Y: y / float64(len(g)-1)}
}
