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
	take := func(from *tensor.Dense) *tensor.Dense {
		to := Zeros(len(rows), from.Shape()[1])
		Gather(to.Float64s(), from.Float64s(), rows)
		return to
	}
	if part.X = take(d.X); d.Y != nil {
		part.Y = take(d.Y)
	}
	if d.Weights != nil {
		part.Weights = make([]float64, len(rows))
		Gather(part.Weights, d.Weights, rows)
	}
	part.Columns = maps.Clone(d.Columns)
	for name, column := range d.Columns {
		part.Columns[name] = make([]float64, len(rows))
		Gather(part.Columns[name], column, rows)
	}
	return part
}

// Gather fills a matrix with the given rows of another.
func Gather(to, from []float64, rows []int) {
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
