package lstsq

import (
	"context"

	"github.com/descent/descent/graph/kernel"
)

// Triangle returns the square R of the QR factorisation of a matrix with the given columns.
func Triangle(ctx context.Context, columns [][]float64) (kernel.Matrix, error) {
	return reduceRows(ctx, len(columns[0]), len(columns), func(tile *kernel.Matrix, lo int) {
		for j, column := range columns {
			copy(tile.Col(j), column[lo:])
		}
	})
}

// reduceRows returns the triangle of a matrix whose rows load gives a tile at a time.
func reduceRows(ctx context.Context, rows, cols int, load func(tile *kernel.Matrix, lo int)) (kernel.Matrix, error) {
	triangles, err := inParts(rows, cols, func(lo, hi int) (*triangle, error) {
		t := newTriangle(cols)
		return t, t.absorb(ctx, lo, hi, load)
	})
	if err != nil {
		return kernel.Matrix{}, err
	}
	whole := triangles[0]
	for _, t := range triangles[1:] {
		if err := whole.absorb(ctx, 0, cols, rowsOf(&t.r)); err != nil {
			return kernel.Matrix{}, err
		}
	}
	return whole.r, nil
}

// rowsOf returns the function that loads a tile of a's rows.
func rowsOf(a *kernel.Matrix) func(tile *kernel.Matrix, lo int) {
	return func(tile *kernel.Matrix, lo int) {
		for j := range tile.Cols {
			copy(tile.Col(j), a.Col(j)[lo:])
		}
	}
}
