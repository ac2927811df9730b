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
	t := newTriangle(cols)
	return t.r, t.absorbInParts(ctx, rows, load)
}

// absorbInParts is like absorb, but gives each later part of many rows a triangle of its own.
func (t *triangle) absorbInParts(ctx context.Context, rows int, load func(tile *kernel.Matrix, lo int)) error {
	cols := t.r.Cols
	parts, err := inParts(rows, cols, func(lo, hi int) (*triangle, error) {
		own := t
		if lo > 0 {
			own = newTriangle(cols)
		}
		return own, own.absorb(ctx, lo, hi, load)
	})
	for i := 1; i < len(parts) && err == nil; i++ {
		err = t.absorb(ctx, 0, cols, rowsOf(&parts[i].r))
	}
	return err
}

// rowsOf returns the function that loads a tile of a's rows.
func rowsOf(a *kernel.Matrix) func(tile *kernel.Matrix, lo int) {
	return func(tile *kernel.Matrix, lo int) {
		for j := range tile.Cols {
			copy(tile.Col(j), a.Col(j)[lo:])
		}
	}
}
