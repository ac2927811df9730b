package formula

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/op"
)

// functions says what each function and operator of the language is. The ops in the table
// of ops that have a signature join it unasked.
var functions map[string]function

// synonyms are other libraries' names for them.
var synonyms = map[string]string{
	"absolute": "abs", "fabs": "abs", "ln": "log", "expit": "sigmoid", "log_expit": "log_sigmoid", "logsigmoid": "log_sigmoid",
	"atan": "arctan", "asin": "arcsin", "acos": "arccos", "asinh": "arcsinh", "atanh": "arctanh",
	"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**", "pow": "**", "negative": "neg",
	"matmul": "@", "mv": "@", "mm": "@", "t": "transpose", "flatten": "ravel", "unsqueeze": "expand_dims",
	"amax": "max", "amin": "min", "clamp": "clip", "average": "mean", "identity": "eye", "range": "arange",
	"asarray": "array", "tensor": "array", "cat": "concatenate", "clone": "copy", "diagonal": "diag",
	"permute": "transpose", "lgamma": "gammaln", "psi": "digamma", "bmm": "@",
}

const reducing = "x, axis=None, *, keepdims=False"

func init() { // the definitions refer back to the table
	functions = map[string]function{
		"+":   arithmetic(op.Add),
		"-":   arithmetic(op.Sub),
		"*":   arithmetic(op.Mul),
		"/":   arithmetic(op.Div),
		"**":  {"x, p", power, true},
		"neg": {"x", negative, true},
		"<":   comparison(op.Less),
		"<=":  comparison(op.LessEqual),
		"==":  comparison(op.Equal),
		">":   comparison(op.Greater),
		">=":  comparison(op.GreaterEqual),
		"!=":  comparison(op.NotEqual),
		"&":   logical("a, b", func(x ...*G.Node) *G.Node { return array.And(x[0], x[1]) }),
		"|":   logical("a, b", func(x ...*G.Node) *G.Node { return array.Or(x[0], x[1]) }),
		"~":   logical("a", func(x ...*G.Node) *G.Node { return array.Not(x[0]) }),

		"abs":         {"x", absolute, true},
		"square":      writtenForEach("x**2"),
		"log10":       fromArray(array.Log10, false),
		"log_sigmoid": fromArray(array.LogSigmoid, true),

		"where":   {"condition, a, b", where, true},
		"maximum": extreme(op.Maximum, op.Above),
		"minimum": extreme(op.Minimum, op.Below),
		"relu":    {"x", relu, true},
		"clip":    {"x, min=None, max=None", clip, true},

		"sum":         reduction(plainly(array.Sum)),
		"mean":        reduction(plainly(array.Mean)),
		"prod":        reduction(productAlong),
		"max":         reduction(choosing(array.Max)),
		"min":         reduction(choosing(array.Min)),
		"logsumexp":   reduction(plainly(array.LogSumExp)),
		"var":         spreadBy(array.Var),
		"std":         spreadBy(array.Std),
		"norm":        {signature: "x, ord=None, axis=None, keepdims=False", define: norm},
		"softmax":     normalising(op.Softmax),
		"log_softmax": normalising(op.LogSoftmax),

		"@":       {signature: "a, b", define: matMul},
		"dot":     {signature: "a, b", define: dot},
		"outer":   written("a, b", "ravel(a)[:, None] * ravel(b)[None, :]"),
		"einsum":  {signature: "subscripts, *items", define: einsum},
		"diag":    {signature: "x", define: diagonal},
		"trace":   {signature: "x", define: trace},
		"inv":     {signature: "x", define: inverse},
		"solve":   {signature: "a, b", define: solve},
		"det":     {signature: "x", define: determinant},
		"slogdet": written("x", "(detsign(x), logdet(x))"),
		"detsign": {signature: "x", define: detSign},
		"logdet":  {signature: "x", define: logDet},

		"array":       {signature: "items, dtype=None", define: newArray},
		"stack":       {signature: "items, axis=0", define: stack},
		"concatenate": {signature: "items, axis=0", define: concatenate},
		"arange":      {signature: "start, stop=None, step=1", define: arange},
		"eye":         {signature: "size, columns=None", define: eye},
		"ones":        {signature: "shape", define: ones},
		"zeros":       written("shape", "0 * ones(shape)"),
		"ones_like":   like("ones"),
		"zeros_like":  like("zeros"),

		"index":        {signature: "x, key", define: index},
		"assign":       {signature: "x, key, value", define: assign},
		"transpose":    {signature: "x, *axes=None", define: transpose},
		"swapaxes":     {signature: "x, axis1, axis2", define: swapAxes},
		"reshape":      {signature: "x, *shape", define: reshape},
		"broadcast_to": {signature: "x, shape", define: broadcastTo},
		"ravel":        written("x", "reshape(x, -1)"),
		"squeeze":      {signature: "x, axis=None", define: squeeze},
		"expand_dims":  {signature: "x, axis", define: expandDims},

		"shape":  {signature: "x", define: func(b *builder, x ...*expr) *expr { return b.sequence(tuple, each(x[0].shape, b.length)...) }},
		"size":   {signature: "x, axis=None", define: func(b *builder, x ...*expr) *expr { return b.elements(x[0], b.axes(x[0], x[1])) }},
		"len":    written("x", "size(x, 0)"),
		"astype": {"x, dtype", convert, true},
		"float":  writtenForEach("astype(x, float)"),
		"copy":   writtenForEach("x"),
	}
	for _, kind := range op.Table() {
		if kind.Signature != "" {
			functions[kind.Name] = fromTable(kind)
		}
	}
}

// internal names the entries that only other syntax, or another entry, reaches.
var internal = []string{"neg", "index", "assign", "detsign", "logdet"}
