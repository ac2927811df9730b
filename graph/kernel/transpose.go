package kernel

// Transpose sets c = aᵀ.
func Transpose[T Float](c, a *Dense[T]) {
	mustFit(c.Rows == a.Cols && c.Cols == a.Rows)
	if a.empty() {
		return
	}
	rows, cols := vectorTranspose(c, a)
	for i := range a.Rows {
		j := 0
		if i < rows {
			j = cols
		}
		for to := c.Col(i); j < len(to); j++ {
			to[j] = a.Data[i+j*a.Stride]
		}
	}
}
