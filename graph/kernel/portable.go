package kernel

import "runtime"

// The loops here are shaped for Go's compiler. Each is a function of its own, so
// that it has all the registers, and cuts its columns to one length, so that it
// checks no bounds.

// portableMul takes a product in which a is not transposed. It holds eight of
// b's numbers in registers, and streams the columns of a and c past them.
func portableMul[T Float](c, a, b *Dense[T], form Form) {
	if !form.has(Add) {
		c.clear()
	}
	down, across := b.steps(form.has(TransposeB))
	for j := 0; j < c.Cols; j += 2 {
		factors, k := b.Data[j*across:], 0
		if j+1 < c.Cols {
			for ; k+4 <= a.Cols; k += 4 {
				addFourToTwo(c.Col(j), c.Col(j+1), a.Data[k*a.Stride:], a.Stride, factors[k*down:], down, across)
			}
		} else {
			for ; k+8 <= a.Cols; k += 8 {
				addEight(c.Col(j), a.Data[k*a.Stride:], a.Stride, factors[k*down:], down)
			}
		}
		for ; k < a.Cols; k++ {
			addOne(c.Col(j), a.Col(k), factors[k*down])
			if j+1 < c.Cols {
				addOne(c.Col(j+1), a.Col(k), factors[k*down+across])
			}
		}
	}
}

// addFourToTwo adds multiples of four columns of a to each of two columns.
func addFourToTwo[T Float](c, d, a []T, stride int, b []T, down, across int) {
	n := len(c)
	d, a0, a1, a2, a3 := d[:n], a[:n], a[stride:][:n], a[2*stride:][:n], a[3*stride:][:n]
	s0, s1, s2, s3 := b[0], b[down], b[2*down], b[3*down]
	t0, t1, t2, t3 := b[across], b[across+down], b[across+2*down], b[across+3*down]
	for i := range c {
		x0, x1, x2, x3 := a0[i], a1[i], a2[i], a3[i]
		c[i] = c[i] + s0*x0 + s1*x1 + s2*x2 + s3*x3
		d[i] = d[i] + t0*x0 + t1*x1 + t2*x2 + t3*x3
	}
}

// addEight adds multiples of eight columns of a to c.
func addEight[T Float](c, a []T, stride int, b []T, down int) {
	n := len(c)
	a0, a1, a2, a3 := a[:n], a[stride:][:n], a[2*stride:][:n], a[3*stride:][:n]
	a4, a5, a6, a7 := a[4*stride:][:n], a[5*stride:][:n], a[6*stride:][:n], a[7*stride:][:n]
	s0, s1, s2, s3 := b[0], b[down], b[2*down], b[3*down]
	s4, s5, s6, s7 := b[4*down], b[5*down], b[6*down], b[7*down]
	for i := range c {
		c[i] = c[i] + s0*a0[i] + s1*a1[i] + s2*a2[i] + s3*a3[i] + s4*a4[i] + s5*a5[i] + s6*a6[i] + s7*a7[i]
	}
}

func addOne[T Float](c, a []T, s T) {
	for i, x := range a[:len(c)] {
		c[i] += s * x
	}
}

// fewRegisters says that there are 16 at most, and that each product takes one
// before it is added. Other processors have 32, and fuse the two.
var fewRegisters = runtime.GOARCH == "amd64" || runtime.GOARCH == "386"

// portableDots adds aᵀ·b to c, in blocks of c that it holds in registers.
func portableDots[T Float](c, a, b *Dense[T]) {
	height, width := 4, 4
	if fewRegisters {
		height, width = 3, 2
	}
	rows, cols := c.Rows-c.Rows%height, c.Cols-c.Cols%width
	for j := 0; j < cols; j += width {
		for i := 0; i < rows; i += height {
			if fewRegisters {
				dotThreeByTwo(c, a, b, i, j)
			} else {
				dotFourByFour(c, a, b, i, j)
			}
		}
	}
	for j := cols; j < c.Cols; j++ {
		dotEach(c.Col(j), 1, a, c.Rows, b.Col(j))
	}
	for i := rows; i < c.Rows; i++ {
		dotEach(c.Data[i:], c.Stride, b, cols, a.Col(i))
	}
}

func dotThreeByTwo[T Float](c, a, b *Dense[T], i, j int) {
	n := a.Rows
	a0, a1, a2, b0, b1 := a.Col(i)[:n], a.Col(i + 1)[:n], a.Col(i + 2)[:n], b.Col(j)[:n], b.Col(j + 1)[:n]
	var s0, s1, s2, t0, t1, t2 T
	for k := range n {
		x0, x1, x2 := a0[k], a1[k], a2[k]
		s0, s1, s2 = s0+x0*b0[k], s1+x1*b0[k], s2+x2*b0[k]
		t0, t1, t2 = t0+x0*b1[k], t1+x1*b1[k], t2+x2*b1[k]
	}
	s, t := c.Col(j)[i:i+3], c.Col(j + 1)[i:i+3]
	s[0], s[1], s[2] = s[0]+s0, s[1]+s1, s[2]+s2
	t[0], t[1], t[2] = t[0]+t0, t[1]+t1, t[2]+t2
}

func dotFourByFour[T Float](c, a, b *Dense[T], i, j int) {
	n := a.Rows
	a0, a1, a2, a3 := a.Col(i)[:n], a.Col(i + 1)[:n], a.Col(i + 2)[:n], a.Col(i + 3)[:n]
	b0, b1, b2, b3 := b.Col(j)[:n], b.Col(j + 1)[:n], b.Col(j + 2)[:n], b.Col(j + 3)[:n]
	var s0, s1, s2, s3, t0, t1, t2, t3, u0, u1, u2, u3, v0, v1, v2, v3 T
	for k := range n {
		x0, x1, x2, x3 := a0[k], a1[k], a2[k], a3[k]
		s0, s1, s2, s3 = s0+x0*b0[k], s1+x1*b0[k], s2+x2*b0[k], s3+x3*b0[k]
		t0, t1, t2, t3 = t0+x0*b1[k], t1+x1*b1[k], t2+x2*b1[k], t3+x3*b1[k]
		u0, u1, u2, u3 = u0+x0*b2[k], u1+x1*b2[k], u2+x2*b2[k], u3+x3*b2[k]
		v0, v1, v2, v3 = v0+x0*b3[k], v1+x1*b3[k], v2+x2*b3[k], v3+x3*b3[k]
	}
	s, t, u, v := c.Col(j)[i:i+4], c.Col(j + 1)[i:i+4], c.Col(j + 2)[i:i+4], c.Col(j + 3)[i:i+4]
	s[0], s[1], s[2], s[3] = s[0]+s0, s[1]+s1, s[2]+s2, s[3]+s3
	t[0], t[1], t[2], t[3] = t[0]+t0, t[1]+t1, t[2]+t2, t[3]+t3
	u[0], u[1], u[2], u[3] = u[0]+u0, u[1]+u1, u[2]+u2, u[3]+u3
	v[0], v[1], v[2], v[3] = v[0]+v0, v[1]+v1, v[2]+v2, v[3]+v3
}

// dotEach adds to c[j·step] the dot product of x with each of a's first columns.
func dotEach[T Float](c []T, step int, a *Dense[T], cols int, x []T) {
	j := 0
	for ; j+6 <= cols; j += 6 {
		s0, s1, s2, s3, s4, s5 := dotSix(a.Data[j*a.Stride:], a.Stride, x)
		c[j*step] += s0
		c[(j+1)*step] += s1
		c[(j+2)*step] += s2
		c[(j+3)*step] += s3
		c[(j+4)*step] += s4
		c[(j+5)*step] += s5
	}
	for ; j < cols; j++ {
		c[j*step] += dotOne(a.Col(j), x)
	}
}

func dotSix[T Float](a []T, stride int, x []T) (s0, s1, s2, s3, s4, s5 T) {
	n := len(x)
	a0, a1, a2 := a[:n], a[stride:][:n], a[2*stride:][:n]
	a3, a4, a5 := a[3*stride:][:n], a[4*stride:][:n], a[5*stride:][:n]
	for k, v := range x {
		s0, s1, s2, s3, s4, s5 = s0+a0[k]*v, s1+a1[k]*v, s2+a2[k]*v, s3+a3[k]*v, s4+a4[k]*v, s5+a5[k]*v
	}
	return s0, s1, s2, s3, s4, s5
}

// dotOne keeps four sums, so that none waits on itself.
func dotOne[T Float](a, x []T) T {
	var s0, s1, s2, s3 T
	x = x[:len(a)]
	k := 0
	for ; k < len(a)-3; k += 4 {
		s0, s1, s2, s3 = s0+a[k]*x[k], s1+a[k+1]*x[k+1], s2+a[k+2]*x[k+2], s3+a[k+3]*x[k+3]
	}
	for ; k < len(a); k++ {
		s0 += a[k] * x[k]
	}
	return (s0 + s1) + (s2 + s3)
}
