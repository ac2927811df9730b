package pipeline

import (
	"maps"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// Sample returns at most so many of the data's rows, spread evenly.
func Sample(d graph.Data, most int) graph.Data {
	if rows := d.X.Shape()[0]; rows > most {
		return Take(d, basic.Sample(rows, most))
	}
	return d
}

// Take returns a copy of some of the data's rows.
func Take(d graph.Data, rows []int) graph.Data {
	part := d
	part.X = Zeros(len(rows), d.X.Shape()[1])
	if d.Y != nil {
		part.Y = Zeros(len(rows), d.Y.Shape()[1])
	}
	if d.Weights != nil {
		part.Weights = make([]float64, len(rows))
	}
	part.Columns = maps.Clone(d.Columns)
	for name := range part.Columns {
		part.Columns[name] = make([]float64, len(rows))
	}
	Gather(&part, &d, rows)
	return part
}

// Gather overwrites some data with the given rows of other data, whose floats are of the same type.
func Gather(to, from *graph.Data, rows []int) {
	gather(to.X.Raw, from.X.Raw, rows)
	if to.Y != nil {
		gather(to.Y.Raw, from.Y.Raw, rows)
	}
	gather(to.Weights, from.Weights, rows)
	for name, column := range to.Columns {
		gather(column, from.Columns[name], rows)
	}
}

func gather[T any](to, from []T, rows []int) {
	width := len(to) / len(rows)
	for i, row := range rows {
		copy(to[i*width:], from[row*width:][:width])
	}
}

// Zeros returns a matrix of zeros, or nil for one without columns.
func Zeros(rows, cols int) *tensor.Dense {
	if cols == 0 {
		return nil
	}
	return tensor.New(tensor.WithShape(rows, cols), tensor.Of(tensor.Float64))
}
