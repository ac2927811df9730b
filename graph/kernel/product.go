package kernel

// A Form says which product to take. The zero Form sets c = a·b.
type Form uint8

// Forms combine with |.
const (
	Add        Form = 1 << iota // add the product to c
	TransposeA                  // use aᵀ
	TransposeB                  // use bᵀ
)

// Mul sets c = a·b.
func Mul[T Float](c, a, b *Dense[T]) { Product(c, a, b, 0) }

// MulAdd adds a·b to c.
func MulAdd[T Float](c, a, b *Dense[T]) { Product(c, a, b, Add) }

// DotsAdd adds aᵀ·b to c: each element gains the dot product of two columns.
func DotsAdd[T Float](c, a, b *Dense[T]) { Product(c, a, b, TransposeA|Add) }

// Product sets c to a·b, or to another form of product. c must not overlap a or
// b. The order in which it adds depends only on the operands' sizes and strides.
func Product[T Float](c, a, b *Dense[T], form Form) {
	rows, depth := a.size(form.has(TransposeA))
	bRows, cols := b.size(form.has(TransposeB))
	mustFit(c.Rows == rows && depth == bRows && c.Cols == cols)
	switch {
	case c.empty():
	case depth == 0:
		if !form.has(Add) {
			c.clear()
		}
	case rows == 1 && cols > 1 && c.Stride == 1 && (a.Stride == 1 || a.Cols == 1):
		// Kernels run down columns, so they do better on cᵀ = bᵀ·aᵀ.
		flipped := form & Add
		if !form.has(TransposeB) {
			flipped |= TransposeA
		}
		Product(Column(c.Data[:cols]), b, Column(a.Data[:depth]), flipped)
	case form&^Add == TransposeA && (cols == 1 || dotsAreCheaper(c, depth)):
		if !form.has(Add) {
			c.clear()
		}
		dots(c, a, b)
	case form.has(TransposeA):
		room := rooms.Get().(*room)
		byPanels(c, a, b, depth, form, numbersIn[T](room))
		rooms.Put(room)
	case outgrowsCache(a, cols):
		byPanels(c, a, b, depth, form, nil)
	default:
		mul(c, a, b, form)
	}
}

// A Series is Count pairs of operands, each pair A and B numbers further on than the last.
type Series struct{ Count, A, B int }

// SumProducts is [Product] for the sum of a series of products, as of the rows of a convolution's
// window. Unless the form adds to c, each of c's columns starts from the bias, if that has rows.
func SumProducts[T Float](c, a, b, bias *Dense[T], s Series, form Form) {
	at := func(m *Dense[T], offset int) *Dense[T] { return &Dense[T]{m.Data[offset:], m.Rows, m.Cols, m.Stride} }
	depth, cols := b.size(form.has(TransposeB))
	biased := bias.Rows > 0 && !form.has(Add)
	mustFit(s.Count > 0 && min(s.A, s.B) >= 0 && (!biased || bias.Rows == c.Rows && bias.Cols == 1))
	plain := !form.has(TransposeA) && c.Rows > 1 && c.Rows == a.Rows && depth == a.Cols && cols == c.Cols && !b.empty()
	if plain && !outgrowsCache(a, cols) {
		at(a, (s.Count-1)*s.A).first() // These panic if the series runs past the data.
		at(b, (s.Count-1)*s.B).first()
		start, stride := (*byte)(nil), 0
		if biased {
			start = bias.first()
		} else if form.has(Add) {
			start, stride = c.first(), c.Stride
		}
		if vectorMulPlus(c, a, b, start, stride, s, form) {
			return
		}
	}
	if biased {
		Apply(Copy, c, bias, nil)
		form |= Add
	}
	for i := range s.Count {
		Product(c, at(a, i*s.A), at(b, i*s.B), form)
		form |= Add
	}
}

// dotsAreCheaper reports whether aᵀ·b is less work as dot products than with a
// turned over. The costs are measured, in multiply-adds: a dot product is an eighth
// slower, and must then add up its lanes; turning an element over costs as much as
// using it for some more columns; and short columns waste lanes.
func dotsAreCheaper[T Float](c *Dense[T], depth int) bool {
	if vectorBytes == 0 {
		const shortest = 16 // to repay the setting up of a portable loop
		return depth >= min(shortest, c.Rows)
	}
	const perLane, turning = 2, 16
	lanes := float64(vectorBytes / sizeOf[T]())
	rows, cols, n := float64(c.Rows), float64(c.Cols), float64(depth)
	tall := float64(roundUp(c.Rows, vectorBytes/sizeOf[T]()))
	return rows*cols*(n*9/8+perLane*lanes) < tall*(cols+turning)*n
}

func (f Form) has(part Form) bool { return f&part != 0 }

// A panel is a block of the left operand that stays in the first-level cache
// while the columns of the right one go by.
const (
	panelBytes       = 32 << 10
	panelColumnBytes = 256  // the tallest block that a kernel keeps in registers
	panelUses        = 1024 // columns of the right operand, which stay in the second level
)

// outgrowsCache reports whether a product with so many columns does better by
// panels than by reading all of a for every few of them.
func outgrowsCache[T Float](a *Dense[T], cols int) bool {
	const cachedBytes = 256 << 10 // the least second-level cache in use
	const colsAtOnce = 6
	return cols > colsAtOnce && a.Rows*a.Cols > cachedBytes/sizeOf[T]()
}

// byPanels takes a product a panel at a time. If room is not nil, it holds each
// panel of a transposed operand, turned over.
func byPanels[T Float](c, a, b *Dense[T], depth int, form Form, room []T) {
	height := min(c.Rows, panelColumnBytes/sizeOf[T]())
	stride := roundUp(height, line/sizeOf[T]())
	width := panelBytes / sizeOf[T]() / stride
	for j := 0; j < c.Cols; j += panelUses {
		cols, form := min(panelUses, c.Cols-j), form
		for k := 0; k < depth; k += width {
			n := min(width, depth-k)
			right := b.blockOf(form.has(TransposeB), k, j, n, cols)
			for i := 0; i < c.Rows; i += height {
				rows := min(height, c.Rows-i)
				to, left := c.Block(i, j, rows, cols), a.blockOf(form.has(TransposeA), i, k, rows, n)
				if room == nil {
					mul(&to, &left, &right, form)
					continue
				}
				panel := Dense[T]{room, rows, n, stride}
				Transpose(&panel, &left)
				mul(&to, &panel, &right, form&^TransposeA)
			}
			form |= Add
		}
	}
}

// roundUp returns the first multiple of a power of two that is at least n.
func roundUp(n, power int) int { return (n + power - 1) &^ (power - 1) }

// size returns the size of m, or of its transpose.
func (m *Dense[T]) size(transposed bool) (rows, cols int) {
	if transposed {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

// steps returns the distances between the rows and between the columns of m, or of its transpose.
func (m *Dense[T]) steps(transposed bool) (down, across int) {
	if transposed {
		return m.Stride, 1
	}
	return 1, m.Stride
}

// blockOf is Block for a place in m, or in its transpose. It transposes nothing.
func (m *Dense[T]) blockOf(transposed bool, i, j, rows, cols int) Dense[T] {
	if transposed {
		return m.Block(j, i, cols, rows)
	}
	return m.Block(i, j, rows, cols)
}

func (m *Dense[T]) clear() {
	if m.Stride == m.Rows {
		clear(m.Data[:m.Rows*m.Cols])
		return
	}
	for j := range m.Cols {
		clear(m.Col(j))
	}
}

// UpperDotsAdd is like [DotsAdd] for a square c, but may leave out what lies below its diagonal.
func UpperDotsAdd[T Float](c, a, b *Dense[T]) {
	const (
		strip = 12 // columns of b: narrow, to do little of the other triangle
		block = 96 // columns of a, which stay in the second-level cache
	)
	for i := 0; i < c.Rows; i += block {
		for j := i; j < c.Cols; j += strip {
			width := min(strip, c.Cols-j)
			height := min(block, j+width-i)
			part, left, right := c.Block(i, j, height, width), a.Block(0, i, a.Rows, height), b.Block(0, j, b.Rows, width)
			DotsAdd(&part, &left, &right)
		}
	}
}
