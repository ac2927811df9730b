package optim

import (
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/kernel"
)

// rows are those of a table that one batch has used. An optimiser works on copies of
// them that lie side by side.
type rows[T kernel.Float] struct {
	width   int
	ids     []int
	places  map[int]int // of each id among them
	vectors [][]T       // as a target's
}

func newRows[T kernel.Float](table *graph.Tensor, vectors int) *rows[T] {
	return &rows[T]{width: table.Size() / table.Shape[0], places: map[int]int{}, vectors: make([][]T, vectors)}
}

// collect returns vectors that have room for the rows that were picked, and the sum of the gradients for each.
func (r *rows[T]) collect(picks []*graph.Pick) [][]T {
	clear(r.places)
	r.ids = r.ids[:0]
	sums := r.vectors[gradientAt][:0]
	for _, pick := range picks {
		ids, gradient := pick.Numbers()
		for i, id := range ids.([]T) {
			row := gradient.([]T)[i*r.width:][:r.width]
			if place, seen := r.places[int(id)]; seen {
				for j, slope := range row {
					sums[place*r.width+j] += slope
				}
			} else {
				r.places[int(id)], r.ids, sums = len(r.ids), append(r.ids, int(id)), append(sums, row...)
			}
		}
	}
	for i := range r.vectors {
		r.vectors[i] = slices.Grow(r.vectors[i][:0], len(sums))[:len(sums)]
	}
	r.vectors[gradientAt] = sums
	return r.vectors
}

// gather copies a stretch of the rows from the whole vectors, and scatter writes it back.
func (r *rows[T]) gather(whole [][]T, lo, hi int) {
	r.each(whole, lo, hi, func(own, table []T) { copy(own, table) })
}

func (r *rows[T]) scatter(whole [][]T, lo, hi int) {
	r.each(whole, lo, hi, func(own, table []T) { copy(table, own) })
}

// each pairs the copy of each row in a stretch with the table's own, in all the vectors but the gradient.
func (r *rows[T]) each(whole [][]T, lo, hi int, pair func(own, table []T)) {
	for i, table := range whole {
		for place := lo / r.width; place*r.width < hi && i != gradientAt; place++ {
			from, to := max(lo, place*r.width), min(hi, (place+1)*r.width)
			shift := (r.ids[place] - place) * r.width
			pair(r.vectors[i][from:to], table[from+shift:to+shift])
		}
	}
}
