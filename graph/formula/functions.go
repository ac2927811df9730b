package formula

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/ops"
)

// functions says what each function and operator of the language is. An entry is
// all that it takes to type, differentiate, run and explain a new one.
var functions map[string]function

// synonyms are other libraries' names for them.
var synonyms = map[string]string{
	"absolute": "abs", "fabs": "abs", "ln": "log", "expit": "sigmoid", "log_expit": "log_sigmoid", "logsigmoid": "log_sigmoid",
	"atan": "arctan", "asin": "arcsin", "acos": "arccos", "asinh": "arcsinh", "atanh": "arctanh",
	"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**", "pow": "**", "negative": "neg",
	"matmul": "@", "mv": "@", "mm": "@", "t": "transpose", "flatten": "ravel", "unsqueeze": "expand_dims",
	"amax": "max", "amin": "min", "clamp": "clip", "average": "mean", "identity": "eye", "range": "arange",
	"asarray": "array", "tensor": "array", "cat": "concatenate", "clone": "copy", "diagonal": "diag",
}

const reducing = "x, axis=None, *, keepdims=False"

func init() { // the definitions refer back to the table
	functions = map[string]function{
		"+":   arithmetic(plus),
		"-":   arithmetic(minus),
		"*":   arithmetic(times),
		"/":   arithmetic(over),
		"**":  {"x, p", power, true},
		"neg": {"x", negative, true},
		"<":   comparison("<", G.Lt),
		"<=":  comparison("<=", G.Lte),
		"==":  comparison("==", G.Eq),
		">":   comparison(">", G.Gt),
		">=":  comparison(">=", G.Gte),
		"!=":  comparison("!=", G.Ne),
		"&":   logical("a, b", "a * b"),
		"|":   logical("a, b", "a > -1.0 * b"),
		"~":   logical("a", "1 - a"),

		// gorgonia has these, with their derivatives.
		"abs":      {"x", absolute, true},
		"sign":     fromGorgonia("sign", G.Sign, flat),
		"sqrt":     fromGorgonia("sqrt", G.Sqrt, fragile),
		"exp":      fromGorgonia("exp", G.Exp, fragile),
		"expm1":    fromGorgonia("expm1", G.Expm1, fragile),
		"log":      fromGorgonia("ln", G.Log, fragile),
		"log1p":    fromGorgonia("log1p", G.Log1p, fragile),
		"sin":      fromGorgonia("sin", G.Sin, safe),
		"cos":      fromGorgonia("cos", G.Cos, safe),
		"tanh":     fromGorgonia("tanh", G.Tanh, safe),
		"sigmoid":  fromGorgonia("sigmoid", G.Sigmoid, safe),
		"softplus": fromGorgonia("softplus", G.Softplus, safe),

		// It lacks these, so each comes with its derivative.
		"tan":       smooth("tan", math.Tan, "1 + tan(x)**2"),
		"sinh":      smooth("sinh", math.Sinh, "cosh(x)"),
		"cosh":      smooth("cosh", math.Cosh, "sinh(x)"),
		"logcosh":   smooth("logcosh", logCosh, "tanh(x)"),
		"arcsin":    smooth("arcsin", math.Asin, "1 / sqrt(1 - x**2)"),
		"arccos":    smooth("arccos", math.Acos, "-1 / sqrt(1 - x**2)"),
		"arctan":    smooth("arctan", math.Atan, "1 / (1 + x**2)"),
		"arcsinh":   smooth("arcsinh", math.Asinh, "1 / sqrt(1 + x**2)"),
		"arctanh":   smooth("arctanh", math.Atanh, "1 / (1 - x**2)"),
		"erf":       smooth("erf", math.Erf, "2 / sqrt(pi) * exp(-x**2)"),
		"erfc":      smooth("erfc", math.Erfc, "-2 / sqrt(pi) * exp(-x**2)"),
		"logaddexp": smoothPair("logaddexp", logAddExp, "sigmoid(a - b)", "sigmoid(b - a)"),

		"square":      writtenForEach("x**2"),
		"log2":        writtenForEach("log(x) / log(2)"), // gorgonia's has a wrong gradient
		"log10":       writtenForEach("log(x) / log(10)"),
		"log_sigmoid": writtenForEach("-softplus(-1.0 * x)"),

		"where":   {"condition, a, b", where, true},
		"maximum": extreme(">", "<"),
		"minimum": extreme("<", ">"),
		"relu":    writtenForEach("maximum(x, 0)"),
		"clip":    {"x, min=None, max=None", clip, true},

		"sum":         reduction(total),
		"mean":        reduction(mean),
		"prod":        reduction(productAlong),
		"max":         reduction(largest),
		"min":         reduction(smallest),
		"logsumexp":   reduction(logSumExp),
		"var":         {signature: reducing + ", ddof=0", define: variance},
		"std":         {signature: reducing + ", ddof=0", define: deviation},
		"norm":        {signature: "x, ord=None, axis=None, keepdims=False", define: norm},
		"softmax":     {signature: "x, axis=unsaid", define: softmax},
		"log_softmax": {signature: "x, axis=unsaid", define: logSoftmax},

		"@":       {signature: "a, b", define: matMul},
		"dot":     {signature: "a, b", define: dot},
		"outer":   written("a, b", "ravel(a)[:, None] * ravel(b)[None, :]"),
		"diag":    {signature: "x", define: diagonal},
		"trace":   {signature: "x", define: trace},
		"inv":     {signature: "x", define: inverse},
		"solve":   {signature: "a, b", define: solve},
		"det":     ofSquare(ops.Det),
		"slogdet": written("x", "(detsign(x), logdet(x))"),
		"detsign": ofSquare(ops.DetSign),
		"logdet":  ofSquare(ops.LogDet),

		"array":       {signature: "items, dtype=None", define: newArray},
		"stack":       {signature: "items, axis=0", define: stack},
		"concatenate": {signature: "items, axis=0", define: concatenate},
		"arange":      {signature: "start, stop=None, step=1", define: arange},
		"eye":         {signature: "size, columns=None", define: eye},
		"ones":        {signature: "shape", define: ones},
		"zeros":       written("shape", "0 * ones(shape)"),
		"ones_like":   written("x", "ones(x.shape)"),
		"zeros_like":  written("x", "zeros(x.shape)"),

		"index":       {signature: "x, key", define: index},
		"assign":      {signature: "x, key, value", define: assign},
		"transpose":   {signature: "x", define: func(b *builder, x ...*expr) *expr { return b.transpose(x[0]) }},
		"reshape":     {signature: "x, shape, columns=None", define: reshape},
		"ravel":       written("x", "reshape(x, -1)"),
		"squeeze":     {signature: "x", define: func(b *builder, x ...*expr) *expr { return b.reshape(x[0], x[0].shape.squeezed()) }},
		"expand_dims": {signature: "x, axis", define: expandDims},

		"shape":  {signature: "x", define: func(b *builder, x ...*expr) *expr { return b.sequence(tuple, each(x[0].shape, b.length)...) }},
		"size":   {signature: "x, axis=None", define: func(b *builder, x ...*expr) *expr { return b.elements(x[0], b.axis(x[0], x[1])) }},
		"len":    written("x", "size(x, 0)"),
		"astype": {"x, dtype", convert, true},
		"float":  writtenForEach("astype(x, float)"),
		"copy":   writtenForEach("x"),
	}
}

// internal names the entries that only other syntax, or another entry, reaches.
var internal = []string{"neg", "index", "assign", "detsign", "logdet"}

func logCosh(x float64) float64 {
	const far = 20 // beyond this, cosh(x) is exp(|x|)/2 to the last digit
	if math.Abs(x) > far {
		return math.Abs(x) - math.Ln2
	}
	half := math.Sinh(x / 2)
	return math.Log1p(2 * half * half)
}

func logAddExp(a, b float64) float64 {
	if a == b { // both may be infinite
		return a + math.Ln2
	}
	return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
}
