package kernel

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// ops lists the element-wise operations, under gorgonia's names where it has
// them. A line here is all that the fused machine needs to run a new one; the
// list in _gen/elementwise.go gives the hot ones a vector form too.
var ops = map[string]*Op{
	"+":    Binary(func(x, y float64) float64 { return x + y }).orLoop(floats.AddTo),
	"-":    Binary(func(x, y float64) float64 { return x - y }).orLoop(floats.SubTo),
	"⊙":    Binary(func(x, y float64) float64 { return x * y }).orLoop(floats.MulTo),
	"÷":    Binary(func(x, y float64) float64 { return x / y }),
	"^":    Binary(math.Pow),
	"<":    Binary(func(x, y float64) float64 { return indicator(x < y) }),
	"<=":   Binary(func(x, y float64) float64 { return indicator(x <= y) }),
	">":    Binary(func(x, y float64) float64 { return indicator(x > y) }),
	">=":   Binary(func(x, y float64) float64 { return indicator(x >= y) }),
	"==":   Binary(func(x, y float64) float64 { return indicator(x == y) }),
	"!=":   Binary(func(x, y float64) float64 { return indicator(x != y) }),
	"max":  Binary(func(x, y float64) float64 { return max(x, y) }),
	"keep": Binary(keep),

	"abs":      Unary(math.Abs),
	"sign":     Unary(sign),
	"ceil":     Unary(math.Ceil),
	"floor":    Unary(math.Floor),
	"sqrt":     Unary(math.Sqrt),
	"sin":      Unary(math.Sin),
	"cos":      Unary(math.Cos),
	"exp":      Unary(exp),
	"expm1":    Unary(math.Expm1),
	"ln":       Unary(log),
	"log2":     Unary(math.Log2),
	"log1p":    Unary(math.Log1p),
	"tanh":     Unary(math.Tanh),
	"sigmoid":  Unary(sigmoid),
	"softplus": Unary(softplus),
}

// An Op is an operation on each element of one matrix, or of two.
type Op struct {
	portable func(c, a, b []float64)
	vector   vectorLoop
}

// A vectorLoop takes strides in bytes. Its last argument is 1 or 2 if that
// operand has a single number for each column, and otherwise 0.
type vectorLoop func(c, a, b *float64, rows, cols, cStride, aStride, bStride, single int)

// Lookup returns the operation with the given name, or nil if there is none.
func Lookup(name string) *Op { return ops[name] }

// Apply sets c = op(a, b), or c = op(a) if b is nil. An operand with one row or
// one column is repeated to c's size, and one of c's size may be c itself.
func (op *Op) Apply(c, a, b *Matrix) {
	if b == nil {
		b = a
	}
	rows, cols := c.Rows, c.Cols
	mustFit(a.repeatsTo(c) && b.repeatsTo(c))
	if c.empty() {
		return
	}
	single := 0
	if a.Rows < rows {
		single = 1
	}
	if b.Rows < rows {
		single += 2
	}
	if op.vector == nil || single == 3 {
		for j := range cols {
			op.portable(c.Col(j), a.Col(min(j, a.Cols-1)), b.Col(min(j, b.Cols-1)))
		}
		return
	}
	if cols > 1 && c.Stride == rows { // one long column is faster than many short ones
		switch aFlat, bFlat := a.flatLike(c), b.flatLike(c); {
		case aFlat && bFlat:
			rows, cols = rows*cols, 1
		case aFlat && b.Rows*b.Cols == 1:
			rows, cols, single = rows*cols, 1, 2
		case bFlat && a.Rows*a.Cols == 1:
			rows, cols, single = rows*cols, 1, 1
		}
	}
	op.vector(c.first(), a.first(), b.first(), rows, cols, 8*c.Stride, a.byteStep(), b.byteStep(), single)
}

func (m *Matrix) repeatsTo(c *Matrix) bool {
	return (m.Rows == c.Rows || m.Rows == 1) && (m.Cols == c.Cols || m.Cols == 1)
}

func (m *Matrix) flatLike(c *Matrix) bool {
	return m.Rows == c.Rows && m.Cols == c.Cols && m.Stride == m.Rows
}

// byteStep returns the distance between columns, a lone one being repeated.
func (m *Matrix) byteStep() int {
	if m.Cols == 1 {
		return 0
	}
	return 8 * m.Stride
}

// Unary returns the operation that applies f to each element.
func Unary(f func(x float64) float64) *Op {
	return Binary(func(x, _ float64) float64 { return f(x) })
}

// Binary returns the operation that applies f to each pair of elements.
func Binary(f func(x, y float64) float64) *Op {
	return &Op{portable: func(c, a, b []float64) {
		aStep, bStep := min(len(a)-1, 1), min(len(b)-1, 1)
		for i := range c {
			c[i] = f(a[i*aStep], b[i*bStep])
		}
	}}
}

// orLoop spares op a call for each element where neither operand is repeated.
func (op *Op) orLoop(loop func(c, a, b []float64) []float64) *Op {
	general := op.portable
	op.portable = func(c, a, b []float64) {
		if len(a) == len(c) && len(b) == len(c) {
			loop(c, a, b)
		} else {
			general(c, a, b)
		}
	}
	return op
}

func indicator(holds bool) float64 {
	n := 0 // as an int, this compiles without a branch
	if holds {
		n = 1
	}
	return float64(n)
}

// keep is a product in which a share of 0 cancels even an infinity or a NaN.
func keep(share, x float64) float64 {
	if share == 0 {
		return 0
	}
	return share * x
}

func sign(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return indicator(x > 0) - indicator(x < 0)
}

// exp and log mend the ends of the range, where math's amd64 assembly is wrong.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

func sigmoid(x float64) float64 {
	e := math.Exp(-math.Abs(x))
	if x < 0 {
		return e / (1 + e)
	}
	return 1 / (1 + e)
}

func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }
