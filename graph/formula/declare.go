package formula

import (
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/syntax"
)

// A Declaration gives a loss a name to use. It hides any built-in name that is the same.
type Declaration func(*graph.Spec)

// Param declares a parameter, as in "s", "b:5" or "W:d,K". A size is a number, or
// N, d or K. A loss that declares no parameter has "w:d".
func Param(declaration string) Declaration {
	return func(s *graph.Spec) { s.Params = append(s.Params, declaration) }
}

// Given is like [Param], for a constant of seeded standard-normal numbers. It may have a value
// in place of sizes, as in "reg = 0.1" or "labels = np.random.randint(5, size=3)".
func Given(declaration string) Declaration {
	return func(s *graph.Spec) { s.Givens = append(s.Givens, declaration) }
}

// A variable is a declared name. Its sizes with symbols have no lengths yet.
type variable struct {
	name    string
	shape   shape
	isParam bool
	value   []syntax.Statement // the definition of a given that has one, in place of a shape
	syntax.Span
}

// variablesOf reads the declarations, parameters first.
func variablesOf(spec graph.Spec) (all []variable, err error) {
	defer syntax.Recover(&err)
	params := spec.Params
	if len(params) == 0 {
		params = []string{"w:d"}
	}
	for i, text := range slices.Concat(params, spec.Givens) {
		v := parseDeclaration(text)
		v.isParam = i < len(params)
		switch {
		case v.isParam && v.value != nil:
			panic(v.Errorf("a parameter has sizes and no value: declare it as %s:3, say, and give its value as the start or the point", v.name))
		case i == maxVariables:
			panic(v.Errorf("there are more than %d parameters and givens, which is the limit: gather some in a vector or a matrix", maxVariables))
		case slices.ContainsFunc(all, func(other variable) bool { return other.name == v.name }):
			panic(v.Errorf("%s is taken by a parameter or a given: give each a name of its own", v.name))
		}
		all = append(all, v)
	}
	checkTotal(all, lengths{"N": 1, "d": 1, "K": 1})
	return all, nil
}

func parseDeclaration(text string) variable {
	if name, _, hasValue := strings.Cut(text, "="); hasValue && syntax.IsName(strings.TrimSpace(name)) {
		v := parseDeclaration(name)
		statements, err := syntax.Parse(text)
		if err != nil {
			panic(err)
		}
		if len(statements) > 1 || statements[0].Op != "=" {
			panic(statements[len(statements)-1].Errorf("a given has one value, as in reg = 0.1: declare each on its own"))
		}
		v.value = statements
		return v
	}
	name, sizes, hasSizes := strings.Cut(text, ":")
	v := variable{name: strings.TrimSpace(name), Span: syntax.Span{Source: text, To: len(text)}}
	if !syntax.IsName(v.name) || slices.Contains([]string{"None", "True", "False", "return"}, v.name) {
		panic(v.Errorf("a declaration begins with a name, and a colon if it has sizes: write one such as s, b:5 or W:d,K"))
	}
	if !hasSizes {
		return v
	}
	here := v.Span
	here.At = len(name) + 1
	for item := range strings.SplitSeq(sizes, ",") {
		word := strings.TrimSpace(item)
		switch n, err := strconv.Atoi(word); {
		case len(v.shape) == maxAxes:
			panic(here.Errorf("an array has at most %d axes: leave this size out", maxAxes))
		case word == "N" || word == "d" || word == "K":
			v.shape = append(v.shape, size{symbol: word})
		case err != nil || n < 1 || n > maxDeclared:
			panic(here.Errorf("a size is N, d, K or a whole number from 1 up to the limit of %d", maxDeclared))
		default:
			v.shape = append(v.shape, size{n: n})
		}
		here.At += len(item) + 1
	}
	return v
}

// lengths holds N, d and K.
type lengths map[string]int

func (l lengths) size(symbol string) size { return size{l[symbol], symbol} }

// of returns a variable's shape.
func (l lengths) of(v variable) shape {
	return each(v.shape, func(s size) size { return size{max(s.n, l[s.symbol]), s.symbol} })
}

func checkTotal(all []variable, l lengths) {
	total := 0.0
	for _, v := range all {
		total += l.of(v).count()
		if total > maxDeclared {
			panic(v.Errorf("the parameters and givens come to %.0f numbers, and the limit is %d: make them smaller", total, maxDeclared))
		}
	}
}
