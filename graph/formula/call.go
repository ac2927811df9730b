package formula

import (
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// A function is an entry in the table of [functions].
type function struct {
	// signature is as in Python: "x, axis=None, *, keepdims=False".
	signature string
	define    definition
	// elementwise says that each element of the result comes from the same one of
	// each argument, after broadcasting.
	elementwise bool
}

// A definition is given an argument for each parameter.
type definition func(b *builder, args ...*expr) *expr

type parameter struct {
	name, fallback string
	labelled       bool // it cannot be given by position
	gathers        bool // it takes all the remaining arguments, as a tuple if there are several
}

// options are the parameters that say how to work. The rest take arrays.
var options = []string{"axis", "axes", "axis1", "axis2", "subscripts", "keepdims", "ddof", "ord", "shape", "columns", "size", "start", "stop", "step", "dtype", "key"}

func (p parameter) isOption() bool { return slices.Contains(options, p.name) }

// takesArray reports whether a list is converted for p.
func (p parameter) takesArray() bool { return !p.isOption() && p.name != "items" }

func (f function) parameters() (all []parameter) {
	labelled := false
	for text := range strings.SplitSeq(f.signature, ", ") {
		if text == "*" {
			labelled = true
			continue
		}
		name, fallback, _ := strings.Cut(text, "=")
		name, gathers := strings.CutPrefix(name, "*")
		all = append(all, parameter{name, fallback, labelled, gathers})
	}
	return all
}

// An argument has a label if it was given as label=value.
type argument struct {
	label string
	*expr
}

// labels are other libraries' names for the parameters.
var labels = map[string]string{
	"dim": "axis", "keepdim": "keepdims", "p": "ord", "correction": "ddof", "a_min": "min", "a_max": "max",
}

// bind matches the arguments to the parameters as Python does. Those left out are nil.
func (b *builder) bind(name string, f function, arguments []argument) []*expr {
	params, usage := f.parameters(), name+"("+strings.Replace(f.signature, " *,", "", 1)+")"
	args := make([]*expr, len(params))
	if last := len(params) - 1; params[last].gathers && len(arguments) > len(params) && arguments[len(arguments)-1].label == "" {
		rest := b.sequence(tuple, each(arguments[last:], func(arg argument) *expr { return arg.expr })...)
		arguments = append(arguments[:last:last], argument{expr: rest})
	}
	for i, arg := range arguments {
		if arg.label != "" {
			i = slices.IndexFunc(params, func(p parameter) bool { return p.name == arg.label || p.name == labels[arg.label] })
		}
		if i < 0 || i >= len(args) || args[i] != nil || params[i].labelled && arg.label == "" {
			panic(b.errorAt(arg.expr, "%s does not take this argument: write %s", name, usage))
		}
		args[i] = arg.expr
	}
	for i, p := range params {
		if args[i] == nil && p.fallback == "" {
			panic(b.at.Errorf("%s is missing an argument: write %s", name, usage))
		}
	}
	return args
}

// call applies the function of the given name. Arguments that are nil or left out
// take their defaults.
func (b *builder) call(name string, given ...*expr) *expr {
	f := functions[name]
	params := f.parameters()
	args := b.withDefaults(params, given)
	for i, p := range params {
		if p.takesArray() && (p.fallback != "None" || !args[i].isNone()) {
			args[i] = b.array(args[i])
		}
	}
	if e := b.stabilise(name, args); e != nil {
		return e
	}
	return b.once(key(name, args), func() *expr {
		if f.elementwise {
			b.checkBroadcast(name, args)
		}
		body := f.define(b, args...)
		e := *body
		e.function, e.args, e.body, e.pair = name, args, body, false
		return &e
	})
}

func key(name string, args []*expr) string {
	text := []byte(name)
	for _, arg := range args {
		text = strconv.AppendInt(append(text, ','), int64(arg.id), 10)
	}
	return string(text)
}

// withDefaults returns an argument for each parameter.
func (b *builder) withDefaults(params []parameter, given []*expr) []*expr {
	args := make([]*expr, len(params))
	copy(args, given)
	for i, p := range params {
		if args[i] == nil {
			args[i] = b.fallback(p)
		}
	}
	return args
}

func (b *builder) fallback(p parameter) *expr {
	if x, err := strconv.ParseFloat(p.fallback, 64); err == nil {
		return b.number(x)
	}
	if p.fallback == "False" {
		return b.truth("False")
	}
	return b.word(p.fallback)
}

func (b *builder) checkBroadcast(name string, args []*expr) {
	for i, x := range args {
		for _, y := range args[i+1:] {
			if _, ok := broadcast(x.shape, y.shape); !ok || crossed(x.shape, y.shape) {
				panic(b.mismatch(name, x, y))
			}
		}
	}
}

// written returns a function that is defined by a formula in its parameters.
func written(signature, formula string) function {
	f, tree := function{signature: signature}, mustParse(formula)
	f.define = func(b *builder, args ...*expr) *expr {
		in := interpreter{builder: b, names: map[string]binding{}}
		for i, p := range f.parameters() {
			in.names[p.name] = binding{expr: args[i]}
		}
		return in.value(tree)
	}
	return f
}

func mustParse(formula string) *syntax.Node {
	statements, err := syntax.Parse(formula)
	if err != nil {
		panic(err)
	}
	return statements[0].Value
}

func formatNumber(x float64) string {
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))
}
