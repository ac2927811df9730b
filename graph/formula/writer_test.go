package formula_test

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
)

// In a rule, the letters a, b and c stand for sizes and s for any shape. The shape
// of the result comes before the colon, and braces hold those of the operands.
// Each is finite, and has no kink that seeded numbers would meet.
//
//go:embed testdata/rules.txt
var ruleText string

var rules = strings.Split(strings.TrimSpace(ruleText), "\n")

// A writer makes random losses from the rules.
type writer struct {
	*rand.Rand
	vector      string          // the shape of the only parameter, or empty for several
	variables   map[string]bool // as declared; true for a parameter
	definitions []string
}

func (w *writer) size() string { return string("NdK33d"[w.IntN(6)]) }

func (w *writer) leaf(shape string) string {
	data := map[string]string{"Nd": "X", "dN": "X.T", "NK": "Y"}[shape]
	isParam := !strings.Contains(shape, "N") && (w.vector == "" && w.IntN(3) > 0 || shape == w.vector && shape != "")
	switch {
	case data != "" && w.IntN(2) == 0:
		return data
	case !isParam && len(shape) < 2 && w.IntN(3) > 0:
		inner := cmp.Or(w.vector, "d")
		return "(" + w.leaf(shape+inner) + " @ " + w.leaf(inner) + ")"
	}
	name := map[bool]string{true: "p", false: "g"}[isParam] + shape
	w.variables[strings.TrimSuffix(name+":"+strings.Join(strings.Split(shape, ""), ","), ":")] = isParam
	return name
}

var (
	operandPattern = regexp.MustCompile(`\{[^}]*\}`)
	sizePattern    = regexp.MustCompile(`\b[abc]\b`)
)

// match returns what the letters of a rule stand for if it gives the shape, and otherwise nil.
func (w *writer) match(result, shape string) *strings.Replacer {
	sizes := map[byte]string{'a': w.size(), 'b': w.size(), 'c': w.size()}
	for i := range min(len(result), len(shape)) {
		sizes[result[i]] = shape[i : i+1]
	}
	letters := strings.NewReplacer("s", shape, "a", sizes['a'], "b", sizes['b'], "c", sizes['c'])
	if letters.Replace(result) != shape {
		return nil
	}
	return letters
}

func (w *writer) array(shape string, depth int) string {
	for depth > 0 {
		result, rule, _ := strings.Cut(rules[w.IntN(len(rules))], ": ")
		letters := w.match(result, shape)
		if letters == nil || result == "s" && w.IntN(1+3*basic.OneIf(shape == "")) > 0 {
			continue
		}
		var last string
		text := operandPattern.ReplaceAllStringFunc(rule, func(operand string) string {
			if operand != "{=}" { // which repeats the one before
				last = w.array(letters.Replace(strings.Trim(operand, "{}")), depth-1-w.IntN(2)*basic.OneIf(last != ""))
			}
			return last
		})
		text = sizePattern.ReplaceAllStringFunc(text, letters.Replace)
		if w.IntN(4) > 0 {
			return text
		}
		name := fmt.Sprint("u", len(w.definitions))
		w.definitions = append(w.definitions, name+" = "+text)
		return name
	}
	return w.leaf(shape)
}

// randomModel tries until the language accepts a loss.
func randomModel(t *testing.T, seed uint64) graph.Model {
	random := rand.New(rand.NewPCG(seed, 2))
	for {
		w := writer{Rand: random, vector: []string{"", "d", "", "3"}[seed%4], variables: map[string]bool{}}
		last := w.array("", 2+random.IntN(3))
		loss := strings.Join(append(w.definitions, last), "; ")
		var params, givens []string
		for _, declared := range slices.Sorted(maps.Keys(w.variables)) {
			if w.variables[declared] {
				params = append(params, declared)
			} else {
				givens = append(givens, declared)
			}
		}
		if params == nil {
			continue
		}
		m := declaredModel(t, loss, params, givens)
		_, err := graph.New(m, dataFor(m, 11, 7, 5))
		if err == nil || !strings.Contains(err.Error(), "no slope") && !strings.Contains(err.Error(), "square matrix of them") {
			t.Logf("%s\n%v %v", loss, params, givens)
			return m
		}
	}
}

func TestRandomLossesCanBePasted(t *testing.T) {
	for seed := range uint64(*losses) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkPasting(t, randomModel(t, seed), seed) })
	}
}

// undefined matches the cases that have no finite derivative: a deviation of one
// number, 0 to a learned power, an infinite logit, and coefficients past a float64.
var undefined = regexp.MustCompile(`std\([uURC]|\(c > 0\)\)? \*\* \(|\[s, inf\]|\* 1e200`)

// The table has the language's odd corners: axes of length 1, lists, assignments.
func TestNumPysCasesCanBePasted(t *testing.T) {
	table := readJSON[numpyAnswers](t, "testdata/numpy_answers.json")
	random, tried := rand.New(rand.NewPCG(1, 3)), 0
	for _, i := range random.Perm(len(table.Cases))[:min(*losses, len(table.Cases))] {
		loss := withResult(table.Cases[i].Text, "sum(arctan(1 + array(result)))")
		var params []string
		for _, input := range table.Inputs[:len(table.Inputs)-2] { // X and y come last
			if regexp.MustCompile(`\b` + input.Name + `\b`).MatchString(loss) {
				sizes := strings.ReplaceAll(strings.Trim(fmt.Sprint(input.Shape), "[]"), " ", ",")
				params = append(params, strings.TrimSuffix(input.Name+":"+sizes, ":"))
			}
		}
		if table.Cases[i].Raises != "" || table.Cases[i].Cure != "" || params == nil || undefined.MatchString(loss) {
			continue
		}
		m := declaredModel(t, loss, params, nil)
		if isUsable(m) {
			tried++
			t.Run(loss, func(t *testing.T) { checkPasting(t, m, 1) })
		}
	}
	if tried < min(*losses, len(table.Cases))/4 {
		t.Errorf("only %d cases make a loss", tried)
	}
}

// isUsable reports whether a model fits any data, and has a finite gradient where it is checked.
func isUsable(m graph.Model) bool {
	g, err := graph.New(m, dataFor(m, 9, 8, 6))
	if err != nil {
		return false
	}
	defer g.Close()
	copy(g.Weights, seededWeights(g, 1))
	loss, err := g.Backward()
	return err == nil && basic.Finite(loss) && basic.AllFinite(g.Gradient)
}

func TestRulesUseEveryFunction(t *testing.T) {
	for _, name := range formula.FunctionNames() {
		if !regexp.MustCompile(`\b` + name + `\b`).MatchString(ruleText) {
			t.Errorf("no random loss uses %s: add a line to testdata/rules.txt", name)
		}
	}
}
