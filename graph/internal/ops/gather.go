package ops

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
)

// Gather takes a table of rows×width numbers and ids of the given shape, and gives
// the table's row for each id, along a new last axis.
func Gather(rows, width int, ids []int) *Op {
	return &Op{
		Name: "gather", Shape: append(slices.Clone(ids), width), differentiable: []bool{true, false}, check: idsBelow(rows),
		Compute: func(x ...[]float64) []float64 {
			picked := make([]float64, 0, len(x[1])*width)
			for _, id := range x[1] {
				picked = append(picked, x[0][int(id)*width:][:width]...)
			}
			return picked
		},
		derive: func(x G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{scatter(rows, width, ids).Apply(gradient, x[1]), nil}
		},
	}
}

// scatter is the transpose of [Gather]. It adds each row of its first operand to a
// table of zeros, at that row's id.
func scatter(rows, width int, ids []int) *Op {
	return &Op{
		Name: "scatter", Shape: []int{rows, width}, differentiable: []bool{true, false}, check: idsBelow(rows),
		Compute: func(x ...[]float64) []float64 {
			table := make([]float64, rows*width)
			for i, id := range x[1] {
				floats.Add(table[int(id)*width:][:width], x[0][i*width:][:width])
			}
			return table
		},
		derive: func(x G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{Gather(rows, width, ids).Apply(gradient, x[1]), nil}
		},
	}
}

func idsBelow(rows int) func(...[]float64) error {
	return func(x ...[]float64) error {
		for _, id := range x[1] {
			if !(0 <= id && id < float64(rows)) || id != math.Trunc(id) {
				return BadID(id, rows)
			}
		}
		return nil
	}
}

// BadID returns the error for an id that names none of a table's rows.
func BadID(id float64, rows int) error {
	return fmt.Errorf("an id or a class is %v, and must be a whole number from 0 to %d: number them so, or make room for more", id, rows-1)
}
