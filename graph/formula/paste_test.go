package formula_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
)

// dataFor returns a sample that suits the model.
func dataFor(m graph.Model, rows, cols, classes int) graph.Data {
	if m.NoData {
		return graph.Data{Seed: 1}
	}
	if m.Name == "logistic" {
		classes = 2
	}
	if m.Classifier {
		return withClasses(rows, cols, classes)
	}
	return sample(rows, cols)
}

func explainFully(t *testing.T, m graph.Model) formula.Explanation {
	t.Helper()
	e, err := formula.ExplainHessian(build(t, m, dataFor(m, 11, 7, 5)))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// A paster compares printed formulas with autodiff, at one point.
type paster struct {
	*testing.T
	graph   *graph.Graph
	weights []float64
}

// values returns those of the names, or with none of the last statement.
func (p paster) values(text string, names ...string) (values []float64) {
	p.Helper()
	program := compile(p, evaluator(p, p.graph), text)
	arrays := []formula.Array{program.Last()}[:basic.OneIf(names == nil)]
	for _, name := range names {
		array, ok := program.Defined(name)
		if !ok {
			p.Fatalf("%s is not defined in %s", name, text)
		}
		arrays = append(arrays, array)
	}
	for _, array := range arrays {
		values = append(values, at(p, array, p.weights)...)
	}
	return values
}

func (p paster) expect(what string, got, want []float64) {
	p.Helper()
	tolerance := 1e-8 * (1 + floats.Norm(want, math.Inf(1)))
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		p.Errorf("%s is %.6g, and autodiff's %.6g", what, got, want)
	}
}

func seededWeights(g *graph.Graph, seed uint64) []float64 {
	weights := normals(rand.New(rand.NewPCG(seed, 1)), len(g.Weights))
	floats.Scale(0.5, weights)
	return weights
}

// checkPasting evaluates all that an explanation holds, on data of other sizes than it was made for.
func checkPasting(t *testing.T, m graph.Model, seed uint64) {
	t.Helper()
	e := explainFully(t, m)
	t.Log(e.Text)

	g := build(t, m, dataFor(m, 9, 8, 6))
	p := paster{t, g, seededWeights(g, seed)}
	copy(g.Weights, p.weights)
	loss, err := g.Backward()
	if err != nil {
		t.Fatal(err)
	}
	var gradients []string
	var separately []float64
	shared := strings.Join(e.Shared, "\n") + "\n"
	for i, param := range g.Layout {
		gradients = append(gradients, "d"+param.Name)
		separately = append(separately, p.values(shared+e.Gradients[i])...)
		array, _ := compile(t, evaluator(t, g), e.Text).Defined("d" + param.Name)
		if !slices.Equal(array.Shape(), param.Shape) {
			t.Errorf("d%s has shape %v, want %v", param.Name, array.Shape(), param.Shape)
		}
	}
	p.expect("Loss", p.values(shared+e.Loss), []float64{loss})
	p.expect("Gradients", separately, g.Gradient)
	p.expect("the text's gradient", p.values(e.Text, gradients...), g.Gradient)
	p.checkHessian(e)
}

func (p paster) checkHessian(e formula.Explanation) {
	p.Helper()
	if e.Directions == nil {
		want, err := p.graph.Hessian(p.Context())
		if err != nil {
			p.Fatal(err)
		}
		p.expect("Hessian", p.values(e.Hessian), mat.DenseCopyOf(want).RawMatrix().Data)
		p.expect("the text's Hessian", p.values(e.Text), mat.DenseCopyOf(want).RawMatrix().Data)
		return
	}
	var directions string
	var products []string
	for i, v := range e.Directions {
		directions += fmt.Sprintf("%[2]s = %[2]s; %[1]s = sin(9 * %[2]s)\n", v, p.graph.Layout[i].Name)
		products = append(products, "H"+v)
	}
	want := p.values(directions, e.Directions...)
	ones := p.values(e.Text, e.Directions...)
	if err := cmp.Or(p.graph.HessianTimes(want, want), p.graph.HessianTimes(ones, ones)); err != nil {
		p.Fatal(err)
	}
	p.expect("the text's product", p.values(e.Text, products...), ones)
	if len(products) == 1 {
		products = nil
	}
	p.expect("the product", p.values(directions+e.Hessian, products...), want)
}

func TestBuiltInModelsCanBePasted(t *testing.T) {
	for _, m := range []graph.Model{
		graph.Linear(), graph.Huber(0.7), graph.Logistic(), graph.Softmax(),
		graph.MLP(graph.Tanh, 4), graph.MLP(graph.Tanh, 4, 3, 1), graph.MLP(graph.ReLU, 11, 7),
	} {
		t.Run(m.Name, func(t *testing.T) { checkPasting(t, m, 1) })
		t.Run(m.Name+" with L2", func(t *testing.T) { checkPasting(t, withL2(m), 2) })
	}
}
