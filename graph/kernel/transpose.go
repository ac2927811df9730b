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
		if j < a.Cols {
			gather(c.Col(i)[j:], a.Data[i+j*a.Stride:], a.Stride)
		}
	}
}

// gather copies numbers that are a stride apart.
func gather[T Float](to, from []T, stride int) {
	at := 0
	for ; len(to) >= 4; to, at = to[4:], at+4*stride {
		to[0], to[1], to[2], to[3] = from[at], from[at+stride], from[at+2*stride], from[at+3*stride]
	}
	for j := range to {
		to[j] = from[at+j*stride]
	}
}
