package lstsq

import (
	"math"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// merits follows how much is left of each column while a basis is factored.
type merits struct {
	basis *basis
	worth []float64
	// For each column of the design, the square of what is left of it over its noise,
	// and the same when that was last measured rather than estimated.
	left, measured []float64
}

func newMerits(b *basis, a *kernel.Matrix, worth []float64) *merits {
	m := &merits{basis: b, worth: worth, left: make([]float64, len(b.order))}
	for p, j := range b.order {
		m.left[j] = m.measure(j, a.Col(p))
	}
	m.measured = slices.Clone(m.left)
	return m
}

// measure returns what left[j] is if col is all that remains of column j.
func (m *merits) measure(j int, col []float64) float64 { return square(norm(col) / m.basis.noise[j]) }

// of returns the merit of column j with so much left. That of a dependent one is 0.
func (m *merits) of(j int, left float64) float64 {
	if left > 1 {
		return math.Sqrt(left) * m.worth[j]
	}
	return 0
}

// choose returns the first position from k on whose column has enough merit, which is a
// tenth of the best. It is −1 if all are dependent.
func (m *merits) choose(k int) (position int, enough float64) {
	for _, j := range m.basis.order[k:] {
		if merit := m.of(j, m.left[j]); merit/10 > enough {
			enough = merit / 10
		}
	}
	return m.find(k, func(j int) bool { return enough > 0 && m.of(j, m.left[j]) >= enough }), enough
}

// next returns the first position from k on whose column may be independent, or −1.
func (m *merits) next(k int) int { return m.find(k, func(j int) bool { return m.left[j] > 1 }) }

func (m *merits) find(k int, wanted func(j int) bool) int {
	if i := slices.IndexFunc(m.basis.order[k:], wanted); i >= 0 {
		return k + i
	}
	return -1
}

// update takes rows lo to hi of a out of the columns from position hi on.
func (m *merits) update(a *kernel.Matrix, lo, hi int) {
	for i, j := range m.basis.order[hi:] {
		if m.left[j] <= 1 {
			continue
		}
		col, unit, taken := a.Col(hi+i), 1/m.basis.noise[j], 0.0
		for _, v := range col[lo:hi] {
			taken += square(v * unit)
		}
		m.left[j] -= taken
		if m.left[j] < 1e-8*m.measured[j] { // the subtractions have used up half the digits
			m.left[j] = m.measure(j, col[hi:])
			m.measured[j] = m.left[j]
		}
	}
}
