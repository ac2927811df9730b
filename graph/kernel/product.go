package kernel

import "gonum.org/v1/gonum/floats"

// Mul sets c = a·b.
func Mul(c, a, b *Matrix) {
	for j := range c.Cols {
		clear(c.Col(j))
	}
	MulAdd(c, a, b)
}

// MulAdd adds a·b to c.
func MulAdd(c, a, b *Matrix) {
	for j := range c.Cols {
		for k, s := range b.Col(j) {
			floats.AddScaled(c.Col(j), s, a.Col(k))
		}
	}
}

// DotsAdd adds aᵀ·b to c: each element gains the dot product of two columns.
func DotsAdd(c, a, b *Matrix) {
	for j := range c.Cols {
		for i := range c.Rows {
			c.Col(j)[i] += floats.Dot(a.Col(i), b.Col(j))
		}
	}
}

// Transpose sets c = aᵀ.
func Transpose(c, a *Matrix) {
	for i := range a.Cols {
		for j, v := range a.Col(i) {
			c.Data[i+j*c.Stride] = v
		}
	}
}
