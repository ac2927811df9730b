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

// gather returns the rows of the whole vectors, with the sum of the gradients for each.
func (r *rows[T]) gather(picks []*graph.Pick, whole [][]T) [][]T {
	clear(r.places)
	r.ids = r.ids[:0]
	sums := r.vectors[1][:0]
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
	r.vectors[1] = sums
	r.each(whole, func(i int) { r.vectors[i] = slices.Grow(r.vectors[i][:0], len(sums))[:len(sums)] }, func(own, table []T) { copy(own, table) })
	return r.vectors
}

// scatter writes the rows back.
func (r *rows[T]) scatter(whole [][]T) {
	r.each(whole, func(int) {}, func(own, table []T) { copy(table, own) })
}

// each pairs the copy of each row with the table's own, in all the vectors but the gradient.
func (r *rows[T]) each(whole [][]T, prepare func(vector int), pair func(own, table []T)) {
	for i, table := range whole {
		if i == 1 {
			continue
		}
		prepare(i)
		for place, id := range r.ids {
			pair(r.vectors[i][place*r.width:][:r.width], table[id*r.width:][:r.width])
		}
	}
}
