package formula

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/internal/syntax"
)

// The names that a scope provides, unless one of them is declared.
var (
	dataNames  = []string{"X", "y", "N", "n", "d", "penalised"}
	classNames = []string{"Y", "K"}
	aliases    = map[string]string{"beta": "w", "theta": "w", "β": "w", "θ": "w", "n": "N", "penalized": "penalised"}
)

func isInternal(name string) bool { return slices.Contains(internal, name) }

func isFunction(name string) bool {
	_, ok := functions[cmp.Or(synonyms[name], name)]
	return ok && !isInternal(name)
}

// resolve checks every name in the statements, and returns those of the given ones
// that they use. It needs no sizes.
func resolve(statements []syntax.Statement, given []string) (used []string, err error) {
	defer syntax.Recover(&err)
	var defined []string
	visit := func(n *syntax.Node) {
		if slices.Contains(defined, n.Module) || slices.Contains(given, n.Module) {
			asMember(n)
		}
		switch isVariable := n.Kind == syntax.Name && n.Module == ""; {
		case isVariable && slices.Contains(defined, n.Op):
		case isVariable && slices.Contains(given, n.Op):
			used = append(used, n.Op)
		default:
			checkName(n, given, defined)
		}
	}
	for _, s := range statements {
		syntax.Walk(s.Value, visit)
		switch {
		case s.Target == nil:
		case s.Target.Kind == syntax.Tuple:
			defined = append(defined, each(s.Target.Args, func(n *syntax.Node) string { return n.Op })...)
		case s.Target.Kind == syntax.Name && s.Op == "=":
			defined = append(defined, s.Target.Op)
		default:
			syntax.Walk(s.Target, visit)
		}
	}
	return used, nil
}

// asMember rereads F.T or F.dot(x), where F has turned out to be no module.
func asMember(n *syntax.Node) {
	receiver := &syntax.Node{Kind: syntax.Name, Op: n.Module, Span: n.Span}
	receiver.At, receiver.To = n.From, n.From+len(n.Module)
	n.Kind = map[syntax.Kind]syntax.Kind{syntax.Name: syntax.Attribute, syntax.Call: syntax.Method}[n.Kind]
	n.Args, n.Module = append([]*syntax.Node{receiver}, n.Args...), ""
}

// checkName refuses a name that the language itself does not have.
func checkName(n *syntax.Node, given, defined []string) {
	isConstant := constants[n.Op] != 0 || words[n.Op] != "" || n.Op == "True" || n.Op == "False" || n.Op == "e" && n.Module != ""
	switch {
	case n.Kind == syntax.Name && isConstant, n.Kind == syntax.Attribute && attributes[n.Op] != "":
	case n.Kind == syntax.Call || n.Kind == syntax.Method:
		checkCallee(n, slices.Concat(given, defined))
	case n.Kind != syntax.Name && n.Kind != syntax.Attribute:
	case isFunction(n.Op):
		panic(n.Errorf("%s is a function: write %[1]s(%s)", n.Op, functions[cmp.Or(synonyms[n.Op], n.Op)].parameters()[0].name))
	case n.Kind == syntax.Attribute:
		panic(n.Errorf("an array has no such attribute: there are .T, .shape and .size"))
	default:
		panic(n.Errorf("unknown name %s: %v", n.Quote(), nameCure(n.Quote(), slices.Concat(given, defined))))
	}
}

func checkCallee(n *syntax.Node, variables []string) {
	name := syntax.Span{Source: n.Source, From: n.At, At: n.At, To: n.At + len(n.Op)}
	switch {
	case isFunction(n.Op), draws[n.Op].define != nil && !slices.Contains(variables, n.Op):
	case slices.Contains(variables, n.Op):
		name.At += strings.IndexByte(n.Source[n.At:], '(')
		panic(name.Errorf("an operator is missing before (: write * to multiply, or @ for a matrix product"))
	default:
		panic(name.Errorf("unknown function %s: %s", name.Quote(), functionCure(name.Quote())))
	}
}

func functionNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(name string) bool { return !syntax.IsName(name) || isInternal(name) })
}

func functionCure(name string) string {
	known := functionNames()
	if nearest := nearestTo(name, known); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "the functions are " + strings.Join(known, ", ")
}

func nameCure(name string, known []string) message.Text {
	has := func(name string) bool { return slices.Contains(known, name) }
	switch nearest := nearestTo(name, known); {
	case name == "penalised":
		return message.New("it is shaped like the first parameter with d rows, and there is none")
	case slices.Contains(dataNames, name):
		return message.New("the loss uses no data, so there is none here")
	case slices.Contains(classNames, name):
		return message.New("the target is numbers here: to make it classes, use Y or K in the loss or in a parameter's sizes")
	case name == "m" && has("N"):
		return message.New("the number of rows is N")
	case name == "b" && has("w") && has("X"):
		return message.New("the intercept is among the weights w, and X has its column of ones; or declare b as a parameter")
	case name == "e":
		return message.New("write exp(x)")
	case name == "Xw":
		return message.New("did you mean X @ w?")
	case nearest != "" && strings.ContainsAny(name, "0123456789"): // W2 is near W1, and seldom a slip for it
		return message.New("did you mean %s? If not, %v", nearest, declarationCure(name))
	case nearest != "":
		return message.New("did you mean %s?", nearest)
	}
	return declarationCure(name)
}

// declarationCure takes a name with a capital for a matrix, and any other for a vector.
func declarationCure(name string) message.Text {
	sizes := "5"
	if name != strings.ToLower(name) {
		sizes = "d,5"
	}
	return message.New("declare it with its sizes, as in formula.Param %s:%s (or formula.Given, for a constant), or define it first, as in %[1]s = 0.1; …", name, sizes)
}

// nearestTo returns the known name that another may be a slip for, or "". It allows
// few edits, since the names in a formula are short.
func nearestTo(name string, known []string) string {
	return basic.Nearest(name, known, min(len(name)/2, 2))
}
