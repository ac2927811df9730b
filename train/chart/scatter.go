package chart

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// scatter returns a dot for each row that is shown, and another for its residual.
func (f *fitted) scatter(x, y func(p part, i int) float64) (data, residuals Panel, caption string) {
	const mostDots, fewDots = 3000, 300
	const rounding = 1e-13 // of the targets: the axis reaches this far, or it would look like misfit
	residuals.Y = Axis{Label: "residual (actual − predicted)", Rules: []Rule{{Color: Black}}}
	rows, shown, undefined := 0, 0, 0
	var lowest, highest, largest float64 // of the residuals, and of the targets
	for _, p := range f.parts {
		rows += len(p.actual)
	}
	for _, p := range f.parts {
		dots := Series{Name: p.name, Style: Cloud, Color: p.color}
		if rows <= fewDots {
			dots.Style = Dots
		}
		misses := dots
		if p.ofFunction {
			residuals.Y.Label = "residual, on the scale of the loss"
		}
		for _, i := range p.sample(max(fewDots, mostDots*len(p.actual)/rows)) {
			dots.Add(x(p, i), y(p, i))
			misses.Add(x(p, i), p.residuals[i])
		}
		data.Series, residuals.Series = append(data.Series, dots), append(residuals.Series, misses)
		low, high := extent(misses.Y)
		least, most := extent(p.actual)
		lowest, highest, largest = min(lowest, low), max(highest, high), max(largest, -least, most)
		shown += len(dots.X)
		undefined += len(p.Values) - floats.Count(drawable, p.Values)
	}
	residuals.Y.Min, residuals.Y.Max = nonzero(min(lowest, -rounding*largest)), nonzero(max(highest, rounding*largest))
	if shown < rows {
		caption = fmt.Sprintf("The dots are a sample of %s, with the most extreme among them. ", count(shown, "row"))
	}
	if undefined > 0 {
		caption += fmt.Sprintf("The prediction is undefined for %s.", count(undefined, "row"))
	}
	return data, residuals, caption
}

// sample returns all the rows or, if they are more than n, about that many. It always
// has those at the ends of each axis, since an outlier is what one looks for.
func (p part) sample(n int) (rows []int) {
	const worst = 10
	rows = basic.Sample(len(p.actual), n)
	misses := slices.Clone(p.residuals)
	for _, values := range [][]float64{p.actual, p.Values, p.input, misses} {
		if values != nil {
			rows = append(rows, floats.MinIdx(values), floats.MaxIdx(values))
		}
	}
	for i, miss := range misses {
		misses[i] = math.Abs(miss)
	}
	for range worst {
		i := floats.MaxIdx(misses)
		rows, misses[i] = append(rows, i), 0
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// jittered moves the i-th row aside from its level, so that rows do not hide each other.
func (f *fitted) jittered(x float64, i int) float64 {
	const width = 0.5
	if f.input.Levels == nil {
		return x
	}
	return x + width*(rand.New(rand.NewPCG(uint64(i), 0)).Float64()-0.5)
}
