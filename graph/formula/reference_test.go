package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
)

// A dual is a number with its derivative along one direction. Arithmetic on
// duals is the reference for values and gradients: it shares nothing with gorgonia.
type dual struct{ value, slope float64 }

func (a dual) plus(b dual) dual { return dual{a.value + b.value, a.slope + b.slope} }

func (a dual) times(b dual) dual {
	return dual{a.value * b.value, a.slope*b.value + a.value*b.slope}
}

// chain applies a function with the given value and derivative at a.
func (a dual) chain(value, derivative float64) dual { return dual{value, derivative * a.slope} }

func (a dual) pow(p float64) dual { return a.chain(math.Pow(a.value, p), p*math.Pow(a.value, p-1)) }

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func sign(x float64) float64    { return truth(x > 0) - truth(x < 0) }
func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// unaries are safe for any argument, and between them use every function.
var unaries = []struct {
	format string
	apply  func(a dual, x float64) dual
}{
	{"(-%s)", func(a dual, x float64) dual { return a.chain(-x, -1) }},
	{"(%s**2)", func(a dual, _ float64) dual { return a.pow(2) }},
	{"(tanh(%s)**3)", func(a dual, x float64) dual { return a.chain(math.Tanh(x), math.Pow(math.Cosh(x), -2)).pow(3) }},
	{"abs(%s)", func(a dual, x float64) dual { return a.chain(math.Abs(x), sign(x)) }},
	{"(abs(%s)**1.5)", func(a dual, x float64) dual { return a.chain(math.Abs(x), sign(x)).pow(1.5) }},
	{"sign(%s - 0.123)", func(_ dual, x float64) dual { return dual{value: sign(x - 0.123)} }},
	{"relu(%s)", func(a dual, x float64) dual { return a.chain(max(x, 0), truth(x > 0)) }},
	{"clip(%s, -0.51, 0.73)", func(a dual, x float64) dual { return a.chain(min(max(x, -0.51), 0.73), truth(x > -0.51 && x < 0.73)) }},
	{"sin(%s)", func(a dual, x float64) dual { return a.chain(math.Sin(x), math.Cos(x)) }},
	{"exp(cos(%s))", func(a dual, x float64) dual {
		return a.chain(math.Exp(math.Cos(x)), -math.Sin(x)*math.Exp(math.Cos(x)))
	}},
	{"expm1(-square(%s))", func(a dual, x float64) dual { return a.chain(math.Expm1(-x*x), -2*x*math.Exp(-x*x)) }},
	{"(2**sin(%s))", func(a dual, x float64) dual {
		return a.chain(math.Exp2(math.Sin(x)), math.Exp2(math.Sin(x))*math.Ln2*math.Cos(x))
	}},
	{"sigmoid(%s)", func(a dual, x float64) dual { return a.chain(sigmoid(x), sigmoid(x)*sigmoid(-x)) }},
	{"softplus(%s)", func(a dual, x float64) dual { return a.chain(max(x, 0)+math.Log1p(math.Exp(-math.Abs(x))), sigmoid(x)) }},
	{"log1p(%s**2)", func(a dual, x float64) dual { return a.chain(math.Log1p(x*x), 2*x/(1+x*x)) }},
	{"log2(2 + %s**2)", func(a dual, x float64) dual { return a.chain(math.Log2(2+x*x), 2*x/(2+x*x)/math.Ln2) }},
	{"(1 / sqrt(1 + %s**2))", func(a dual, _ float64) dual { return a.pow(2).plus(dual{value: 1}).pow(-0.5) }},
	{"((3 + %s**2)**-1.5)", func(a dual, _ float64) dual { return a.pow(2).plus(dual{value: 3}).pow(-1.5) }},
	{"where(%[1]s > 0.21, log(%[1]s), 1 / (%[1]s - 1))", func(a dual, x float64) dual {
		if x > 0.21 {
			return a.chain(math.Log(x), 1/x)
		}
		return a.plus(dual{value: -1}).pow(-1)
	}},
}

var binaries = []struct {
	format string
	apply  func(a, b dual) dual
}{
	{"(%s + %s)", dual.plus},
	{"(%s - %s)", func(a, b dual) dual { return a.plus(b.times(dual{value: -1})) }},
	{"(%s * %s)", dual.times},
	{"(%s / (1 + %s**2))", func(a, b dual) dual { return a.times(b.pow(2).plus(dual{value: 1}).pow(-1)) }},
	{"(%s * (%s <= 0.37))", func(a, b dual) dual { return a.times(dual{value: truth(b.value <= 0.37)}) }},
	{"maximum(%s, %s)", func(a, b dual) dual { return []dual{a, b}[int(truth(b.value > a.value))] }},
	{"minimum(%s, %s)", func(a, b dual) dual { return []dual{a, b}[int(truth(b.value < a.value))] }},
	{"where(%[1]s < -0.17, %[2]s * sqrt(-%[1]s), %[2]s**2)", func(a, b dual) dual {
		if a.value < -0.17 {
			return b.times(a.times(dual{value: -1}).pow(0.5))
		}
		return b.pow(2)
	}},
}

// A plainArray is a formula with its elements. A vector ignores the second index,
// and a number both.
type plainArray struct {
	text string
	at   func(w []dual, i, j int) dual
}

// A generator writes random formulas. Its shapes are strings of N and d.
type generator struct {
	*rand.Rand
	data graph.Data
}

func (g generator) length(size string) int {
	return g.data.X.Shape()[int(truth(size == "d"))]
}

func (g generator) plainArray(shape string, depth int) plainArray {
	if depth == 0 {
		return g.leaf(shape)
	}
	switch g.IntN(3) {
	case 0:
		a, op := g.plainArray(shape, depth-1), unaries[g.IntN(len(unaries))]
		return plainArray{fmt.Sprintf(op.format, a.text), func(w []dual, i, j int) dual {
			x := a.at(w, i, j)
			return op.apply(x, x.value)
		}}
	case 1:
		a, b, op := g.plainArray(shape, depth-1), g.broadcastable(shape, g.IntN(depth)), binaries[g.IntN(len(binaries))]
		if g.IntN(2) == 0 {
			a, b = b, a
		}
		return plainArray{fmt.Sprintf(op.format, a.text, b.text), func(w []dual, i, j int) dual { return op.apply(a.at(w, i, j), b.at(w, i, j)) }}
	}
	return g.structure(shape, depth-1)
}

func (g generator) leaf(shape string) plainArray {
	x, y, d := g.data.X.Float64s(), g.data.Y.Float64s(), g.length("d")
	constant := func(text string, f func(i, j int) float64) plainArray {
		return plainArray{text, func(_ []dual, i, j int) dual { return dual{value: f(i, j)} }}
	}
	weights := plainArray{"w", func(w []dual, i, _ int) dual { return w[i] }}
	matrix := constant("X", func(i, j int) float64 { return x[i*d+j] })
	choices := map[string][]plainArray{
		"": {
			constant("0.7", func(_, _ int) float64 { return 0.7 }),
			constant("N", func(_, _ int) float64 { return float64(len(y)) }),
			g.total("(w @ w)", "d", func(w []dual, _, k int) dual { return w[k].times(w[k]) }),
		},
		"d":  {weights, weights, constant("penalised", func(i, _ int) float64 { return truth(i > 0) })},
		"N":  {constant("y", func(i, _ int) float64 { return y[i] }), g.product(matrix, weights, "d"), g.product(matrix, weights, "d")},
		"Nd": {matrix},
		"dN": {transpose(matrix)},
	}[shape]
	return choices[g.IntN(len(choices))]
}

func transpose(a plainArray) plainArray {
	return plainArray{a.text + ".T", func(w []dual, i, j int) dual { return a.at(w, j, i) }}
}

func (g generator) total(text, size string, term func(w []dual, i, k int) dual) plainArray {
	return plainArray{text, func(w []dual, i, _ int) (sum dual) {
		for k := range g.length(size) {
			sum = sum.plus(term(w, i, k))
		}
		return sum
	}}
}

func (g generator) product(matrix, vector plainArray, size string) plainArray {
	return g.total("("+matrix.text+" @ "+vector.text+")", size, func(w []dual, i, k int) dual {
		return matrix.at(w, i, k).times(vector.at(w, k, 0))
	})
}

func (g generator) broadcastable(shape string, depth int) plainArray {
	switch choice := g.IntN(4); {
	case choice == 0:
		return g.plainArray("", depth)
	case choice == 1 && len(shape) == 2:
		a := g.plainArray(shape[1:], depth)
		return plainArray{a.text, func(w []dual, _, j int) dual { return a.at(w, j, 0) }}
	case choice == 2 && len(shape) == 2:
		a := g.plainArray(shape[:1], depth)
		return plainArray{a.text + "[:, None]", a.at}
	}
	return g.plainArray(shape, depth)
}

// structure returns a transpose, a product or a reduction.
func (g generator) structure(shape string, depth int) plainArray {
	if len(shape) == 2 {
		return transpose(g.plainArray(shape[1:]+shape[:1], depth))
	}
	size := map[string]string{"N": "d", "d": "N", "": []string{"N", "d"}[g.IntN(2)]}[shape]
	share := dual{value: 1 / float64(g.length(size))}
	a, choice := g.plainArray(shape+size, depth), g.IntN(4)
	if shape != "" {
		switch choice {
		case 0:
			return g.total(a.text+".sum(axis=1)", size, a.at)
		case 1:
			return g.total("mean("+a.text+".T, axis=0)", size, func(w []dual, i, k int) dual { return a.at(w, i, k).times(share) })
		}
		return g.product(a, g.plainArray(size, g.IntN(depth+1)), size)
	}
	switch choice {
	case 0:
		return g.total("sum("+a.text+")", size, func(w []dual, _, k int) dual { return a.at(w, k, 0) })
	case 1:
		squares := g.total("", size, func(w []dual, _, k int) dual { return a.at(w, k, 0).plus(dual{value: 0.01}).pow(2) })
		return plainArray{"norm(" + a.text + " + 0.01)", func(w []dual, _, _ int) dual { return squares.at(w, 0, 0).pow(0.5) }}
	}
	return g.total("mean("+a.text+")", size, func(w []dual, _, k int) dual { return a.at(w, k, 0).times(share) })
}

// differentiate returns the value of a number, and its gradient.
func (a plainArray) differentiate(w []float64) (value float64, gradient []float64) {
	for j := range w {
		duals := make([]dual, len(w))
		for i := range w {
			duals[i] = dual{w[i], truth(i == j)}
		}
		result := a.at(duals, 0, 0)
		value, gradient = result.value, append(gradient, result.slope)
	}
	return value, gradient
}

// sample returns seeded data with an intercept.
func sample(rows, cols int) graph.Data {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	x := normals(random, rows*cols)
	for i := range rows {
		x[i*cols] = 1
	}
	return dataOf(x, normals(random, rows))
}

func dataOf(x, y []float64) graph.Data {
	return graph.Data{
		X:         tensor.New(tensor.WithShape(len(y), len(x)/len(y)), tensor.WithBacking(x)),
		Y:         tensor.New(tensor.WithShape(len(y), 1), tensor.WithBacking(y)),
		Intercept: true,
	}
}

func normals(random *rand.Rand, n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = random.NormFloat64()
	}
	return numbers
}
