package lstsq

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/kernel"
)

// householder finds the reflection I − tau·u·uᵀ that takes (head, tail) to
// (beta, 0), where u is (1, v). It overwrites tail with v. work needs one element.
func householder(head float64, tail, work []float64) (beta, tau float64) {
	length := norm(tail)
	if length < 0x1p-1022 {
		return head, 0
	}
	beta = -math.Copysign(math.Hypot(head, length), head)
	work[0] = 1 / (head - beta)
	kernel.Times.Apply(kernel.Column(tail), kernel.Column(tail), kernel.Column(work[:1]))
	return beta, (beta - head) / beta
}

// eliminate reflects the rows of a so that its first column is zero below the
// top. It returns the top and the reflection, whose u replaces that column.
// work needs an element for each column.
func eliminate(a *kernel.Matrix, work []float64) (beta, tau float64) {
	u := a.Col(0)
	beta, tau = householder(u[0], u[1:], work)
	u[0] = 1
	rest := a.Block(0, 1, a.Rows, a.Cols-1)
	reflectRows(&rest, u, tau, work)
	return beta, tau
}

// reflectRows multiplies a by I − tau·u·uᵀ from the left. work needs an element
// for each column.
func reflectRows(a *kernel.Matrix, u []float64, tau float64, work []float64) {
	if tau == 0 {
		return
	}
	// Both passes are made over a few columns while those are in cache.
	width := max(8, 1<<13/len(u))
	for j := 0; j < a.Cols; j += width {
		part := a.Block(0, j, a.Rows, min(width, a.Cols-j))
		dots := work[:part.Cols]
		clear(dots)
		kernel.DotsAdd(kernel.Column(dots), &part, kernel.Column(u))
		floats.Scale(-tau, dots)
		kernel.MulAdd(&part, kernel.Column(u), kernel.Row(dots))
	}
}

// reflectColumns multiplies a by I − tau·u·uᵀ from the right. work needs an
// element for each row.
func reflectColumns(a *kernel.Matrix, u []float64, tau float64, work []float64) {
	image := work[:a.Rows]
	clear(image)
	// A few columns at a time are few enough streams for the prefetcher.
	const width = 8
	for j := 0; j < a.Cols; j += width {
		part := a.Block(0, j, a.Rows, min(width, a.Cols-j))
		kernel.MulAdd(kernel.Column(image), &part, kernel.Column(u[j:j+part.Cols]))
	}
	floats.Scale(-tau, image)
	kernel.MulAdd(a, kernel.Column(image), kernel.Row(u))
}
