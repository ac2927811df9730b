package kernel

// A Form says which product to take. The zero Form sets c = a·b.
type Form uint8

// Forms combine with |.
const (
	Add        Form = 1 << iota // add the product to c
	TransposeA                  // use aᵀ
	TransposeB                  // use bᵀ
)

// Product sets c to a·b, or to another form of product. c must not overlap a or b.
func Product[T Float](c, a, b *Dense[T], form Form) {
	if form&TransposeB != 0 {
		t := NewDense[T](b.Cols, b.Rows)
		Transpose(&t, b)
		b = &t
	}
	if form&TransposeA == 0 {
		mul(c, a, b, int(form&Add))
		return
	}
	if form&Add == 0 && !c.empty() {
		for j := range c.Cols {
			clear(c.Col(j))
		}
	}
	DotsAdd(c, a, b)
}

// Mul sets c = a·b.
func Mul[T Float](c, a, b *Dense[T]) { mul(c, a, b, 0) }

// MulAdd adds a·b to c.
func MulAdd[T Float](c, a, b *Dense[T]) { mul(c, a, b, 1) }

func mul[T Float](c, a, b *Dense[T], add int) {
	mustFit(c.Rows == a.Rows && a.Cols == b.Rows && b.Cols == c.Cols)
	if c.empty() || !a.empty() && vectorMul(c, a, b, add) {
		return
	}
	for j := range c.Cols {
		to := c.Col(j)
		if add == 0 {
			clear(to)
		}
		k := 0
		for ; k+4 <= a.Cols; k += 4 { // four at a time, to spare loads and stores of c
			a0, a1, a2, a3 := a.Col(k)[:len(to)], a.Col(k + 1)[:len(to)], a.Col(k + 2)[:len(to)], a.Col(k + 3)[:len(to)]
			s := b.Col(j)[k:]
			s0, s1, s2, s3 := s[0], s[1], s[2], s[3]
			for i := range to {
				to[i] = to[i] + s0*a0[i] + s1*a1[i] + s2*a2[i] + s3*a3[i]
			}
		}
		for ; k < a.Cols; k++ {
			s := b.Col(j)[k]
			for i, v := range a.Col(k)[:len(to)] {
				to[i] += s * v
			}
		}
	}
}

// DotsAdd adds aᵀ·b to c: each element gains the dot product of two columns.
func DotsAdd[T Float](c, a, b *Dense[T]) {
	mustFit(c.Rows == a.Cols && a.Rows == b.Rows && b.Cols == c.Cols)
	if a.empty() || b.empty() || vectorDots(c, a, b) {
		return
	}
	for j := range c.Cols {
		to, right := c.Col(j), b.Col(j)
		i := 0
		for ; i+4 <= len(to); i += 4 { // four at a time, so that no sum waits on itself
			a0, a1, a2, a3 := a.Col(i)[:len(right)], a.Col(i + 1)[:len(right)], a.Col(i + 2)[:len(right)], a.Col(i + 3)[:len(right)]
			var s0, s1, s2, s3 T
			for k, v := range right {
				s0, s1, s2, s3 = s0+a0[k]*v, s1+a1[k]*v, s2+a2[k]*v, s3+a3[k]*v
			}
			to[i], to[i+1], to[i+2], to[i+3] = to[i]+s0, to[i+1]+s1, to[i+2]+s2, to[i+3]+s3
		}
		for ; i < len(to); i++ {
			var sum T
			for k, v := range a.Col(i) {
				sum += v * right[k]
			}
			to[i] += sum
		}
	}
}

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
