package homework

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/graph/internal/tape"
)

const (
	tolerance  = 1e-6  // of the larger of two slopes
	negligible = 1e-12 // of the largest slope: what rounding alone may leave
	slight     = 1e-3  // of the largest slope: the most that a guard or noise may excuse
	step       = 1e-6  // of a finite difference

	rule = "Each dNAME must equal autodiff's gradient to 1e-06 of the larger, at three draws and at any more that reach another branch. At a kink it must lie between the slopes on either side."
)

// An entry is one element of a claim.
type entry struct {
	claim *claim
	index int
	error float64 // of the hand, relative to autodiff
}

func (e entry) hand() float64     { return e.claim.hand.cells[e.index].X }
func (e entry) autodiff() float64 { return e.claim.autodiff[e.index] }

func (e entry) name() string {
	var index []string
	rest := e.index
	for _, length := range slices.Backward(e.claim.of.shape) {
		index, rest = append(index, strconv.Itoa(rest%length)), rest/length
	}
	if slices.Reverse(index); index == nil {
		return e.claim.of.name
	}
	return fmt.Sprintf("%s[%s]", e.claim.of.name, strings.Join(index, ","))
}

// largest returns the size of the largest slope that autodiff gives.
func (r *run) largest() (largest float64) {
	for _, c := range r.claims {
		for _, slope := range c.autodiff {
			if basic.Finite(slope) {
				largest = max(largest, math.Abs(slope))
			}
		}
	}
	return largest
}

// distance returns the relative error between two slopes, which is infinite if either is not finite.
func distance(a, b, largest float64) float64 {
	switch {
	case !basic.Finite(a - b):
		return math.Inf(1)
	case a == b:
		return 0
	}
	return math.Abs(a-b) / max(math.Abs(a), math.Abs(b), largest*negligible/tolerance)
}

// entries returns the elements of the claims that have the right shape, the worst first.
func (r *run) entries() (entries []entry) {
	largest := r.largest()
	for i := range r.claims {
		for j := range r.claims[i].autodiff {
			if e := (entry{claim: &r.claims[i], index: j}); e.claim.fits() {
				e.error = distance(e.hand(), e.autodiff(), largest)
				entries = append(entries, e)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.error, a.error) })
	return entries
}

// isBlank reports whether a run shows nothing: its loss is not finite, or all slopes are rounding.
func (r *run) isBlank() bool {
	const rounding = 1e-14
	shows := func(c claim) bool {
		return !c.fits() || slices.ContainsFunc(c.hand.cells, func(c tape.Cell) bool { return !(math.Abs(c.X) < rounding) })
	}
	return !basic.Finite(r.loss.X) || r.largest() < rounding && !slices.ContainsFunc(r.claims, shows)
}

// wrong returns the claims that fail. One slope that finite differences do not excuse is enough.
func (r *run) wrong() (wrong []*claim) {
	for i, c := range r.claims {
		if !c.fits() {
			wrong = append(wrong, &r.claims[i])
		}
	}
	allowance := 2 * tape.MaxWork
	for _, e := range r.entries() {
		if e.error <= tolerance || slices.Contains(wrong, e.claim) {
			continue
		}
		if allowance -= r.work; allowance < 0 || !r.coordinate(e).HandOK {
			wrong = append(wrong, e.claim)
		}
	}
	slices.SortFunc(wrong, func(a, b *claim) int { return r.place(a) - r.place(b) })
	return wrong
}

func (r *run) place(c *claim) int {
	return slices.IndexFunc(r.claims, func(other claim) bool { return other.of.name == c.of.name })
}

// differences returns the central difference at an entry, and the gap between the one-sided ones.
func (r *run) differences(e entry, size float64) (central, gap float64) {
	size *= max(1, math.Abs(e.claim.of.cells[e.index].X))
	slope := func(by float64) float64 {
		d, numbers := r.draw, tape.Numbers(e.claim.of.cells)
		numbers[e.index] += by
		d.unrecorded, d.numbers = true, map[string][]float64{e.claim.of.name: numbers}
		nudged, err := r.run(d)
		if err != nil {
			return math.NaN()
		}
		return (nudged.loss.X - r.loss.X) / by
	}
	left, right := slope(-size), slope(size)
	return (left + right) / 2, math.Abs(right - left)
}

// coordinate compares an entry's slopes with finite differences.
func (r *run) coordinate(e entry) gradcheck.Coordinate {
	c, largest := e.plain(), r.largest()
	numeric, gap := r.differences(e, step)
	noise := 1e-15 * math.Abs(r.loss.X) / step
	c.Numeric, c.Uncertainty, c.AutodiffError = numeric, gap/2+noise, distance(c.Autodiff, numeric, largest*1e4)
	if c.HandOK && c.AutodiffError <= tolerance {
		return c
	}
	// A gap that comes from curvature shrinks with the step. That at a kink does not.
	_, nearer := r.differences(e, step/8)
	c.Kink = nearer > gap/2 && gap > 100*noise
	handOff, autodiffOff := math.Abs(c.Hand-numeric), math.Abs(c.Autodiff-numeric)
	switch {
	case c.Kink && handOff <= c.Uncertainty*(1+slight):
		c.HandOK = true
	case !basic.Finite(c.Autodiff): // as at the root of zero
		c.HandOK = handOff <= c.Uncertainty+100*tolerance*math.Abs(numeric)
	case handOff <= 2*autodiffOff && math.Abs(c.Hand-c.Autodiff) <= slight*largest: // rounding has blurred both
		c.HandOK = true
	}
	return c
}

// plain returns an entry's coordinate without finite differences.
func (e entry) plain() gradcheck.Coordinate {
	return gradcheck.Coordinate{
		Name: e.name(), Autodiff: e.autodiff(), Hand: e.hand(), Numeric: math.NaN(),
		HandError: e.error, AutodiffOK: true, HandOK: e.error <= tolerance,
	}
}

// coordinates returns every entry in order. The worst have finite differences, and so do
// as many more as is quick.
func (r *run) coordinates() []gradcheck.Coordinate {
	const least, shown, quick = 2, 8, tape.MaxWork / 100
	entries := r.entries()
	count := max(least, min(shown, 10*quick/r.work), quick/r.work)
	worst, found := entries[:min(count, len(entries))], map[entry]gradcheck.Coordinate{}
	for i, c := range inParallel(worst, r.coordinate) {
		found[worst[i]] = c
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.claim.of.cells[0].ID, b.claim.of.cells[0].ID), a.index-b.index)
	})
	coordinates := make([]gradcheck.Coordinate, len(entries))
	for i, e := range entries {
		var ok bool
		if coordinates[i], ok = found[e]; !ok {
			coordinates[i] = e.plain()
		}
	}
	return coordinates
}

// isSlightlyOff reports whether no slope is further from autodiff's than a guard could make it.
func (r *run) isSlightlyOff() bool {
	limit := slight * r.largest()
	return !slices.ContainsFunc(r.entries(), func(e entry) bool { return !(math.Abs(e.hand()-e.autodiff()) <= limit) })
}
