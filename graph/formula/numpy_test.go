package formula_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
)

// numpyAnswers is what testdata/numpy_answers.py writes.
type numpyAnswers struct {
	Inputs []struct {
		Name   string
		Shape  []int
		Values []float64
	}
	Cases []numpyCase
}

type numpyCase struct {
	Text   string
	Shape  []int
	Values string
	Raises string // NumPy's error, if it has one
	Cure   string // ours, if we refuse what NumPy does not
}

func (c numpyCase) values() (values []float64) {
	for text := range strings.FieldsSeq(c.Values) {
		x, _ := strconv.ParseFloat(text, 64)
		values = append(values, x)
	}
	return values
}

// graph returns one whose parameters and data are the table's inputs.
func (table numpyAnswers) graph(t testing.TB) *graph.Graph {
	params, data := table.Inputs[:len(table.Inputs)-2], table.Inputs[len(table.Inputs)-2:]
	loss, weights := "K", []float64{}
	var declarations []formula.Declaration
	for _, p := range params {
		sizes := strings.NewReplacer("[]", "", "[", ":", " ", ",", "]", "").Replace(fmt.Sprint(p.Shape))
		declarations = append(declarations, formula.Param(p.Name+sizes))
		loss, weights = loss+" + sum("+p.Name+")", append(weights, p.Values...)
	}
	m, err := formula.Model(loss, declarations...)
	if err != nil {
		t.Fatal(err)
	}
	d := dataOf(data[0].Values, data[1].Values)
	d.Classes = []string{"0", "1", "2"}
	g := build(t, m, d)
	copy(g.Weights, weights)
	return g
}

func same(got, want float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || basic.Finite(want) && math.Abs(got-want) <= 1e-11*max(1, math.Abs(want))
}

// withResult returns a formula with its last statement put into a format.
func withResult(text, format string) string {
	last := strings.LastIndexByte(text, ';') + 1
	return text[:last] + "result = " + text[last:] + "; " + format
}

// Each case is computed directly and by a graph, and differentiated twice.
func TestNumPysAnswers(t *testing.T) {
	table := readJSON[numpyAnswers](t, "testdata/numpy_answers.json")
	g := table.graph(t)
	ev := evaluator(t, g)
	for _, c := range table.Cases {
		t.Run(c.Text, func(t *testing.T) {
			p, err := ev.Compile(c.Text)
			if c.Raises != "" || c.Cure != "" {
				if e, ok := errors.AsType[*formula.Error](err); !ok || !strings.Contains(e.Message, c.Cure) {
					t.Errorf("got the error %v, want one with %q (NumPy raises %q)", err, c.Cure, c.Raises)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			want := c.values()
			if got := at(t, p.Last(), g.Weights); !slices.Equal(p.Last().Shape(), c.Shape) || !slices.EqualFunc(got, want, same) {
				t.Fatalf("got %v of shape %v, want %v of shape %v", got, p.Last().Shape(), want, c.Shape)
			}

			// Each element gets a weight of its own, and a curve that gives every op a Hessian to pass on.
			mixed := compile(t, ev, withResult(c.Text, "r = ravel(array(result)); sum(arctan(r) * cos(arange(len(r))))")).Last()
			var wantLoss float64
			for i, x := range want {
				wantLoss += math.Atan(x) * math.Cos(float64(i))
			}
			part := build(t, mixed.Model(), g.Data())
			copy(part.Weights, g.Weights)
			if got, err := part.Forward(); err != nil || !same(got, wantLoss) {
				t.Fatalf("the graph gives %v, %v, want %v", got, err, wantLoss)
			}
			if basic.AllFinite(want) {
				checkCurvature(t, part)
			}
		})
	}
}

func TestEveryFunctionIsTestedAndDocumented(t *testing.T) {
	for _, path := range []string{"testdata/numpy_answers.json", "../../docs/formulas.md"} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		words := regexp.MustCompile(`\w+`).FindAllString(string(text), -1)
		for _, name := range formula.FunctionNames() {
			if !slices.Contains(words, name) {
				t.Errorf("%s does not have %s", path, name)
			}
		}
	}
}
