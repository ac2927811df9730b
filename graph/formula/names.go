package formula

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// modules may come before any name, and mean nothing.
var modules = []string{"np", "numpy", "jnp", "torch", "math", "linalg", "nn", "functional", "F", "scipy", "special"}

// variables lists the usual spellings of the names that variable knows.
var variables = []string{"X", "y", "w", "N", "d", "beta", "theta", "penalised"}

// variable returns the meaning of a name that is not a function, or nil.
func variable(name string, p place) *expr {
	switch name {
	case "X", "y":
		return p.apply(name)
	case "w", "beta", "theta", "β", "θ":
		return p.apply("w")
	case "penalised", "penalized":
		return p.apply("penalised")
	case "N", "n":
		return p.along(0, "len", p.apply("X"))
	case "d":
		return p.along(1, "len", p.apply("X"))
	case "pi":
		return p.constant(math.Pi)
	}
	return nil
}

// A function is one of the builder's operations, or is made of them.
type function struct {
	params []string // those that end in ? may be left out
	expand func(p place, args []*expr) *expr
}

// An argument has a label if it was given as label=value.
type argument struct {
	label string
	*expr
}

var synonyms = map[string]string{
	"absolute": "abs", "fabs": "abs", "ln": "log", "expit": "sigmoid", "pow": "power",
	"max": "maximum", "min": "minimum", "clamp": "clip", "average": "mean", "identity": "eye",
	"t": "transpose", "flatten": "ravel", "squeeze": "ravel", "mv": "matmul", "mm": "matmul",
}

var functions = map[string]function{
	"mean": reduction("mean"), "sum": reduction("sum"), "norm": {[]string{"x", "ord?", "axis?"}, norm},

	"dot": primitive("dot", "a", "b"), "matmul": primitive("@", "a", "b"), "power": primitive("**", "x", "p"),
	"maximum": primitive("maximum", "a", "b"), "minimum": primitive("minimum", "a", "b"),
	"where": primitive("where", "condition", "a", "b"),

	"abs": primitive("abs", "x"), "sign": primitive("sign", "x"), "sqrt": primitive("sqrt", "x"),
	"exp": primitive("exp", "x"), "expm1": primitive("expm1", "x"),
	"log": primitive("log", "x"), "log1p": primitive("log1p", "x"),
	"sin": primitive("sin", "x"), "cos": primitive("cos", "x"), "tanh": primitive("tanh", "x"),
	"sigmoid": primitive("sigmoid", "x"), "softplus": primitive("softplus", "x"),
	"transpose": primitive("transpose", "x"), "ravel": primitive("ravel", "x"),
	"ones": primitive("ones", "size"), "eye": primitive("eye", "size"),

	"len":    unary(func(p place, x *expr) *expr { return p.along(0, "len", x) }),
	"float":  unary(func(p place, x *expr) *expr { return x.movedTo(p) }),
	"relu":   unary(func(p place, x *expr) *expr { return p.apply("maximum", x, p.constant(0)) }),
	"square": unary(func(p place, x *expr) *expr { return p.apply("**", x, p.constant(2)) }),
	"zeros":  unary(func(p place, size *expr) *expr { return p.apply("*", p.constant(0), p.apply("ones", size)) }),
	"log2":   logarithm(2),
	"log10":  logarithm(10),
	"cosh": unary(func(p place, x *expr) *expr {
		return p.apply("/", p.apply("+", p.apply("exp", x), p.apply("exp", p.apply("neg", x))), p.constant(2))
	}),
	"logaddexp": {[]string{"a", "b"}, func(p place, args []*expr) *expr {
		return p.apply("+", args[0], p.apply("softplus", p.apply("-", args[1], args[0])))
	}},
	"clip": {[]string{"x", "min", "max"}, func(p place, args []*expr) *expr {
		return p.apply("minimum", p.apply("maximum", args[0], args[1]), args[2])
	}},
	"outer": {[]string{"a", "b"}, func(p place, args []*expr) *expr {
		return p.apply("*", p.apply("column", args[0]), p.apply("row", args[1]))
	}},
}

func lookUp(name string) (function, bool) {
	f, ok := functions[cmp.Or(synonyms[name], name)]
	return f, ok
}

func primitive(op string, params ...string) function {
	return function{params, func(p place, args []*expr) *expr { return p.apply(op, args...) }}
}

func unary(expand func(p place, x *expr) *expr) function {
	return function{[]string{"x"}, func(p place, args []*expr) *expr { return expand(p, args[0]) }}
}

func reduction(op string) function {
	return function{[]string{"x", "axis?"}, func(p place, args []*expr) *expr { return p.along(axisOf(args[1]), op, args[0]) }}
}

// logarithm avoids gorgonia's Log2, whose gradient is wrong.
func logarithm(base float64) function {
	return unary(func(p place, x *expr) *expr {
		return p.apply("/", p.apply("log", x), p.apply("log", p.constant(base)))
	})
}

// norm leaves the builder's "norm" only the root to take.
func norm(p place, args []*expr) *expr {
	x, order, axis := args[0], args[1], axisOf(args[2])
	if order != nil && axis == allAxes {
		x = p.apply("vector", x) // NumPy's norms of a matrix are something else
	}
	switch {
	case order == nil || order.is(2):
		return p.apply("norm", p.along(axis, "sum", p.apply("**", x, p.constant(2))))
	case order.is(1):
		return p.along(axis, "sum", p.apply("abs", x))
	}
	panic(order.errorf("a norm's order must be 1 or 2: for another, write sum(abs(x)**p)**(1/p)"))
}

func axisOf(e *expr) int {
	switch {
	case e == nil:
		return allAxes
	case e.is(0) || e.is(1) || e.is(-1):
		return int(e.number)
	}
	panic(e.errorf("the axis must be 0, 1 or -1"))
}

// torchLabels are PyTorch's names for NumPy's parameters.
var torchLabels = map[string]string{"dim": "axis", "p": "ord"}

// call matches the arguments to the parameters as Python does.
func (f function) call(p place, name string, arguments []argument) *expr {
	args := make([]*expr, len(f.params))
	for i, arg := range arguments {
		if arg.label != "" {
			i = slices.IndexFunc(f.params, func(param string) bool {
				param = strings.TrimSuffix(param, "?")
				return param == arg.label || param == torchLabels[arg.label]
			})
		}
		if i < 0 || i >= len(args) || args[i] != nil {
			panic(arg.errorf("%s does not take this argument: write %s", name, f.usage(name)))
		}
		args[i] = arg.expr
	}
	for i, param := range f.params {
		if args[i] == nil && !strings.HasSuffix(param, "?") {
			panic(p.errorf("%s is missing an argument: write %s", name, f.usage(name)))
		}
	}
	return f.expand(p, args)
}

func (f function) usage(name string) string {
	return name + "(" + strings.ReplaceAll(strings.Join(f.params, ", "), "?", "=…") + ")"
}

// unknown explains a name that means nothing, with the nearest one that does.
func unknown(name string, called bool, defined map[string]*expr) string {
	kind, known := "name", append(slices.Clone(variables), slices.Sorted(maps.Keys(defined))...)
	if called {
		kind, known = "function", slices.Sorted(maps.Keys(functions))
	}
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
	}
	nearest := slices.MinFunc(known, func(a, b string) int {
		return cmp.Or(distance(a)-distance(b), len(b)-len(a)) // a swap costs as much as two dropped letters
	})
	cure := fmt.Sprintf("use X, y, w, N or d, or define it first, as in %s = 0.1; …", name)
	switch {
	case name == "m" && !called:
		cure = "the number of rows is N"
	case name == "b" && !called:
		cure = "the intercept is among the weights w, and X has its column of ones"
	case name == "e" && !called:
		cure = "write exp(x)"
	case name == "Xw":
		cure = "did you mean X @ w?"
	case distance(nearest) <= min(len(name)/2, 2) && distance(nearest) < len(nearest):
		cure = "did you mean " + nearest + "?"
	case called:
		cure = "the functions are " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("unknown %s %s: %s", kind, name, cure)
}
