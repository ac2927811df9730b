package start

import (
	"cmp"
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
)

// The loss of a sinusoid has a minimum for every number of cycles, too many to find by chance. And
// where the rows are evenly spaced, ever faster ones fit them just as well as the true one.

// frequencyHints returns the function that suggests the cycles in the targets, and those that the best fit
// so far has left in its residuals. The sample is of so many rows in all.
func frequencyHints(search minimize.Search, targets []float64, rows int) func(best []float64) []float64 {
	cycles := func(values []float64) (hints []float64) {
		for _, times := range search.Samples {
			for _, omega := range strongestFrequencies(times, values, rows) {
				hints = append(hints, omega, omega/(2*math.Pi), 2*math.Pi/omega, 1/omega) // as people write it
			}
		}
		return hints
	}
	first := cycles(targets)
	return func(best []float64) []float64 {
		if search.Function.Squares == nil || best == nil {
			return first
		}
		residuals, _ := search.Function.Squares.Residuals(best) // the search has just evaluated them
		return append(cycles(residuals), first...)
	}
}

// strongestFrequencies returns the angular frequencies of the highest peaks in the periodogram of some
// values. Of equal peaks, it takes the slowest.
func strongestFrequencies(times, values []float64, rows int) (omegas []float64) {
	const peaks, perCycle, mostFrequencies = 2, 4, 40_000 // perCycle: tried for each further cycle in the span
	distinct := slices.Compact(slices.Sorted(slices.Values(times)))
	if len(distinct) < 2 || len(values) != len(times) {
		return nil
	}
	span, gaps := distinct[len(distinct)-1]-distinct[0], floats.SubTo(make([]float64, len(distinct)-1), distinct[1:], distinct[:len(distinct)-1])
	cycles := span / design.Median(gaps) / 2 * float64(rows) / float64(len(times)) // Nyquist's limit
	step, power := 2*math.Pi/span/perCycle, make([]float64, int(min(perCycle*cycles, mostFrequencies))+2)

	// Each value turns by its own angle from one frequency to the next.
	mean, terms, turns := stat.Mean(values, nil), make([]complex128, len(times)), make([]complex128, len(times))
	for i, t := range times {
		terms[i], turns[i] = complex(values[i]-mean, 0), cmplx.Rect(1, step*(t-distinct[0]))
	}
	var tops []int
	for k := range power {
		var sum complex128
		for i, term := range terms {
			sum, terms[i] = sum+term, term*turns[i]
		}
		if power[k] = float64(float32(cmplx.Abs(sum))); k >= 2 && power[k-1] >= max(power[k-2], power[k]) {
			tops = append(tops, k-1)
		}
	}
	slices.SortStableFunc(tops, func(a, b int) int { return cmp.Compare(power[b], power[a]) })
	for _, k := range tops[:min(peaks, len(tops))] {
		omegas = append(omegas, step*float64(k))
	}
	return omegas
}

// plainestCycle chooses among the ends of a search on so many rows, and also returns those that are no aliases.
func plainestCycle(ctx context.Context, search minimize.Search, ends []minimize.End, rows int) (minimize.End, []minimize.End, error) {
	ends = withoutAliases(ends, rows)
	phases := findPhases(minimize.NewState(ctx, search.Function, ends[0].W))
	// Another phase may make up for a negative amplitude or period.
	given := search.Start
	search.Start, search.Hints = slices.Clone(plainest(ends, phases).W), nil
	for j, w := range search.Start {
		if search.Start[j] = math.Abs(w); slices.Contains(phases, j) {
			search.Start[j] = math.NaN()
		}
	}
	var more []minimize.End
	var err error
	if phases != nil && !slices.ContainsFunc(given, basic.Finite) {
		more, err = search.Run(ctx)
	}
	ends = append(ends, more...)
	slices.SortStableFunc(ends, func(a, b minimize.End) int { return cmp.Compare(a.Loss, b.Loss) })
	ends = withoutAliases(ends, rows)
	for _, e := range ends {
		for _, j := range phases {
			e.W[j] = math.Remainder(e.W[j], 2*math.Pi)
		}
	}
	return plainest(ends, phases), ends, err
}

// withoutAliases drops the ends that are far more sensitive than another which so many rows cannot tell
// from the lowest.
func withoutAliases(sorted []minimize.End, rows int) []minimize.End {
	const tie, farMore = 3.84, 8 // variances: the 95% point of χ²
	plainest, enough := math.Inf(1), sorted[0].Loss+tie*math.Abs(sorted[0].Loss)/float64(rows)
	for _, e := range sorted {
		if e.Loss <= enough {
			plainest = min(plainest, e.Sensitivity)
		}
	}
	return slices.DeleteFunc(sorted, func(e minimize.End) bool { return e.Sensitivity > farMore*plainest })
}

// findPhases returns the weights that a whole turn leaves alone.
func findPhases(s *minimize.State) (phases []int) {
	const rounding = 1e-9 // of the change that a radian makes
	w, loss := slices.Clone(s.W), s.Loss
	change := func(j int, by float64) float64 {
		moved := slices.Clone(w)
		moved[j] += by
		s.MoveTo(moved)
		return math.Abs(s.Loss - loss)
	}
	for j := range w {
		// A turn can leave a frequency's rows alone too, but there even a thousandth of a radian tells.
		if radian := change(j, 1); change(j, 2*math.Pi) < rounding*radian && change(j, 1e-3) < 1e-5*radian {
			phases = append(phases, j)
		}
	}
	return phases
}
