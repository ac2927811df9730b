package kernel

import "math"

// CompensatedMulAdd adds a·x to the unevaluated sums hi+lo, one for each row of
// a, as if in twice the precision of a float64.
func CompensatedMulAdd(hi, lo []float64, a *Matrix, x []float64) {
	mustFit(len(hi) >= a.Rows && len(lo) >= a.Rows && len(x) == a.Cols)
	if a.empty() || vectorCompensated(hi, lo, a, x) {
		return
	}
	for j, s := range x {
		for i, v := range a.Col(j) {
			hi[i], lo[i] = addProduct(hi[i], lo[i], v, s)
		}
	}
}

// addProduct returns hi+lo + a·b, keeping the rounding errors of the product
// and of the sum in lo (Ogita, Rump and Oishi's Dot2).
func addProduct(hi, lo, a, b float64) (float64, float64) {
	p := float64(a * b)
	sum := hi + p
	z := sum - hi
	return sum, lo + (math.FMA(a, b, -p) + ((hi - (sum - z)) + (p - z)))
}
