package kernel

import "math"

// A loop sets each c[i] from a[i] and b[i]. An operand of one number is repeated.
type loop[T Float] func(c, a, b []T)

// portableLoops lists the element-wise operations, under gorgonia's names where
// it has them. A line here is all that the fused machine needs to run a new one;
// the list in _gen/elementwise.go gives the hot ones a vector form too.
func portableLoops[T Float]() map[string]loop[T] {
	return map[string]loop[T]{
		"+":    each(func(x, y T) T { return x + y }),
		"-":    each(func(x, y T) T { return x - y }),
		"⊙":    each(func(x, y T) T { return x * y }),
		"÷":    each(func(x, y T) T { return x / y }),
		"<":    each(func(x, y T) T { return T(indicator(x < y)) }),
		"<=":   each(func(x, y T) T { return T(indicator(x <= y)) }),
		">":    each(func(x, y T) T { return T(indicator(x > y)) }),
		">=":   each(func(x, y T) T { return T(indicator(x >= y)) }),
		"==":   each(func(x, y T) T { return T(indicator(x == y)) }),
		"!=":   each(func(x, y T) T { return T(indicator(x != y)) }),
		"max":  each(func(x, y T) T { return max(x, y) }),
		"min":  each(func(x, y T) T { return min(x, y) }),
		"keep": binary[T](keep),
		"^":    binary[T](math.Pow),

		// These multiply y by the slope of a ReLU at x, and by those of tanh and
		// of the sigmoid where their value is x.
		"if>0":     each(func(x, y T) T { return T(indicator(x > 0)) * y }),
		"if>=0":    each(func(x, y T) T { return T(indicator(x >= 0)) * y }),
		"dtanh":    each(func(x, y T) T { return (1 - T(x*x)) * y }),
		"dsigmoid": each(func(x, y T) T { return (1 - x) * x * y }),

		"copy":     each(func(x, _ T) T { return x }),
		"abs":      unary[T](math.Abs),
		"sign":     unary[T](sign),
		"ceil":     unary[T](math.Ceil),
		"floor":    unary[T](math.Floor),
		"sqrt":     unary[T](math.Sqrt),
		"sin":      unary[T](math.Sin),
		"cos":      unary[T](math.Cos),
		"exp":      unary[T](exp),
		"expm1":    unary[T](math.Expm1),
		"ln":       unary[T](log),
		"log2":     unary[T](math.Log2),
		"log1p":    unary[T](math.Log1p),
		"tanh":     unary[T](math.Tanh),
		"sigmoid":  unary[T](sigmoid),
		"softplus": unary[T](softplus),
	}
}

// each returns the loop that applies f. The compiler inlines it, and so f.
func each[T Float](f func(x, y T) T) loop[T] {
	return func(c, a, b []T) {
		aStep, bStep := min(len(a)-1, 1), min(len(b)-1, 1)
		for i := range c {
			c[i] = f(a[i*aStep], b[i*bStep])
		}
	}
}

func binary[T Float](f func(x, y float64) float64) loop[T] {
	return each(func(x, y T) T { return T(f(float64(x), float64(y))) })
}

func unary[T Float](f func(x float64) float64) loop[T] {
	return each(func(x, _ T) T { return T(f(float64(x))) })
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
