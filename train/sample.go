package train

import (
	"math"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
)

// sample returns at most so many of the data's rows, spread evenly.
func sample(d graph.Data, most int) graph.Data {
	if rows := d.X.Shape()[0]; rows > most {
		return take(d, spreadRows(rows, most))
	}
	return d
}

// spreadRows picks n places among so many rows.
func spreadRows(rows, n int) []int {
	picked := make([]int, n)
	for i := range picked {
		// The golden ratio falls into step with no period that the rows may have.
		_, place := math.Modf(float64(i) * math.Phi)
		picked[i] = int(place * float64(rows))
	}
	return picked
}

// take returns a copy of some of the data's rows.
func take(d graph.Data, rows []int) graph.Data {
	all := rowsOf(d)
	d.X, d.Y = zeros(len(rows), d.X.Shape()[1]), zeros(len(rows), width(d.Y))
	if d.Weights != nil {
		d.Weights = make([]float64, len(rows))
	}
	rowsOf(d).gather(all, rows)
	return d
}

// rowsOfData is the part of some data that has something for each row.
type rowsOfData struct {
	x, y    *tensor.Dense // of either type of float; y may be nil
	weights []float64     // may be nil
}

func rowsOf(d graph.Data) rowsOfData { return rowsOfData{d.X, d.Y, d.Weights} }

// as returns r, with a copy of its tensors in float32 if that is wanted.
func (r rowsOfData) as(float32s bool) rowsOfData {
	if float32s {
		r.x, r.y = narrowed(r.x), narrowed(r.y)
	}
	return r
}

func narrowed(t *tensor.Dense) *tensor.Dense {
	if t == nil {
		return nil
	}
	numbers := make([]float32, t.Size())
	for i, v := range t.Float64s() {
		numbers[i] = float32(v)
	}
	return tensor.New(tensor.WithShape(t.Shape()...), tensor.WithBacking(numbers))
}

// gather overwrites r with some rows of others.
func (r rowsOfData) gather(from rowsOfData, rows []int) {
	gatherRows(r.x.Raw, from.x.Raw, rows)
	if r.y != nil {
		gatherRows(r.y.Raw, from.y.Raw, rows)
	}
	gatherRows(r.weights, from.weights, rows)
}

func gatherRows[T any](to, from []T, rows []int) {
	width := len(to) / len(rows)
	for i, row := range rows {
		copy(to[i*width:], from[row*width:][:width])
	}
}

// zeros returns such a matrix, or nil for one without columns.
func zeros(rows, cols int) *tensor.Dense {
	if cols == 0 {
		return nil
	}
	return tensor.New(tensor.WithShape(rows, cols), tensor.Of(tensor.Float64))
}

func width(matrix *tensor.Dense) int {
	if matrix == nil {
		return 0
	}
	return matrix.Shape()[1]
}
