package array_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/tensors"
)

// scattered returns numbers without a pattern, which pytorch.py computes too.
func scattered(start int, shape ...int) []float64 {
	numbers := make([]float64, tensors.Size(shape))
	for i := range numbers {
		numbers[i] = math.Sin(float64((start + i) * (start + i)))
	}
	return numbers
}

// inputs hands out the inputs of a graph, and lists those that get a gradient.
type inputs struct {
	graph *G.ExprGraph
	dtype tensor.Dtype
	all   G.Nodes
	size  int // of all together
}

func newInputs(dtype tensor.Dtype) *inputs { return &inputs{graph: G.NewGraph(), dtype: dtype} }

func (in *inputs) given(numbers []float64, shape ...int) *G.Node {
	name := G.WithName(fmt.Sprint("x", len(in.all)))
	x := G.NodeFromAny(in.graph, tensors.Value(numbers, shape, in.dtype), name)
	in.all, in.size = append(in.all, x), in.size+len(numbers)
	return x
}

// next returns an input of the next scattered numbers, each changed by f.
func (in *inputs) next(shape []int, f func(i int, x float64) float64) *G.Node {
	numbers := scattered(1+in.size, shape...)
	for i, x := range numbers {
		numbers[i] = f(i, x)
	}
	return in.given(numbers, shape...)
}

func (in *inputs) x(shape ...int) *G.Node { return in.given(scattered(1+in.size, shape...), shape...) }

func (in *inputs) positive(shape ...int) *G.Node {
	return in.next(shape, func(_ int, x float64) float64 { return x + 1.5 })
}

// tied holds only -1, 0 and 1.
func (in *inputs) tied(shape ...int) *G.Node {
	return in.next(shape, func(_ int, x float64) float64 { return math.Round(x) })
}

// invertible has its largest numbers on the other diagonal, so that elimination must swap rows.
func (in *inputs) invertible(shape ...int) *G.Node {
	n := shape[len(shape)-1]
	return in.next(shape, func(i int, x float64) float64 {
		if i/n%n+i%n == n-1 {
			return x/2 + 1.5
		}
		return x / 2
	})
}

func scatteredIDs[T int | float64](count int, shape []int) (ids []T) {
	for _, x := range scattered(500, shape...) {
		ids = append(ids, T(int(math.Abs(x)*1000)%count))
	}
	return ids
}

// ids returns a constant of whole numbers below count. It takes its type from an earlier input.
func (in *inputs) ids(count int, shape ...int) *G.Node {
	return array.Reshape(array.Constant(in.all[0], scatteredIDs[float64](count, shape), shape...), shape...)
}

// intIDs is like ids, for an input of ints.
func (in *inputs) intIDs(count int, shape ...int) *G.Node {
	ids := tensor.New(tensor.WithShape(shape...), tensor.WithBacking(scatteredIDs[int](count, shape)))
	return G.NodeFromAny(in.graph, ids, G.WithName("ids"))
}

type reference struct {
	Shape                         []int
	Value, Gradient, HessianTimes []float64
}

// A trial is a case that has been built in one type of float.
type trial struct {
	*inputs
	y, loss   *G.Node
	want      reference
	tolerance float64
	fusible   bool // whether the fused machine has a kernel for every op
}

func readReferences(t *testing.T) (references map[string]reference) {
	text, err := os.ReadFile("testdata/pytorch.json")
	check(t, err)
	check(t, json.Unmarshal(text, &references))
	return references
}

// eachCase runs a test on every case in each of the types.
func eachCase(t *testing.T, test func(t *testing.T, c trial), dtypes ...tensor.Dtype) {
	references, tolerances := readReferences(t), map[tensor.Dtype]float64{G.Float64: 1e-10, G.Float32: 1e-4}
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		fusible := !slices.Contains([]string{"Det", "SlogDet", "Inv", "Solve"}, strings.Fields(name)[0])
		for _, dtype := range dtypes {
			t.Run(name+"/"+dtype.String(), func(t *testing.T) {
				check(t, panicOf(func() {
					in := newInputs(dtype)
					y := cases[name](in)
					// The sine is shifted so that it has both a slope and a curvature at zero.
					test(t, trial{in, y, weightedSum(array.Sin(array.Add(y, 1)), 1000), references[name], tolerances[dtype], fusible})
				}))
			})
		}
	}
}

func weightedSum(x *G.Node, start int) *G.Node {
	return array.Sum(array.Mul(array.Ravel(x), array.Constant(x, scattered(start, x.Shape()...))))
}

// gradientOf returns that of a scalar in all the inputs, as one vector.
func (in *inputs) gradientOf(y *G.Node) *G.Node {
	var parts G.Nodes
	for _, x := range in.all {
		parts = append(parts, array.Ravel(array.Grad(y, x)))
	}
	return array.Concat(0, parts...)
}

func (c trial) compare(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, c.tolerance) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// differentiate has G.Grad derive the gradient, and compares what a machine makes of it.
func (c trial) differentiate(t *testing.T, newMachine func() G.VM) {
	var value G.Value
	G.Read(c.y, &value)
	_, err := G.Grad(c.loss, c.all...)
	check(t, err)
	machine := newMachine()
	defer machine.Close()
	check(t, machine.RunAll())
	var gradient []float64
	for _, x := range c.all {
		part, err := x.Grad()
		check(t, err)
		gradient = append(gradient, tensors.Float64s(part)...)
	}
	c.compare(t, "the value", tensors.Float64s(value), c.want.Value)
	c.compare(t, "the gradient", gradient, c.want.Gradient)
}

// compile returns a fused machine, which must have the kernels that the package promises.
func (c trial) compile(t *testing.T, y *G.Node, params G.Nodes) G.VM {
	machine, err := fused.New(y, params)
	check(t, err)
	if slow := machine.Fallbacks(); c.fusible && len(slow) > 0 {
		t.Errorf("the fused machine has no kernel for %v", slow)
	}
	return machine
}

func TestValuesAndGradientsAgreeWithPyTorch(t *testing.T) {
	eachCase(t, func(t *testing.T, c trial) {
		// Shape.Eq would take a vector for a column.
		if !slices.Equal(c.y.Shape(), c.want.Shape) || c.y.Dims() != len(c.want.Shape) || c.y.Dtype() != c.dtype {
			t.Errorf("got the shape %v and the type %v, want %v of %v", c.y.Shape(), c.y.Type(), c.want.Shape, c.dtype)
		}
		c.differentiate(t, func() G.VM { return c.compile(t, c.loss, c.all) })
	}, G.Float64, G.Float32)
}

func TestTheTapeMachineAgreesWithPyTorch(t *testing.T) {
	eachCase(t, func(t *testing.T, c trial) {
		c.differentiate(t, func() G.VM { return G.NewTapeMachine(c.graph, G.BindDualValues(c.all...)) })
	}, G.Float64)
}

func TestSecondDerivativesAgreeWithPyTorch(t *testing.T) {
	eachCase(t, func(t *testing.T, c trial) {
		gradient := c.gradientOf(c.loss)
		product := c.gradientOf(weightedSum(gradient, 2000))
		evaluator, err := fused.NewEvaluator(G.Nodes{gradient, product})
		check(t, err)
		defer evaluator.Close()
		got, err := evaluator.Run()
		check(t, err)
		c.compare(t, "the gradient", got[0], c.want.Gradient)
		c.compare(t, "the Hessian times a vector", got[1], c.want.HessianTimes)
		check(t, c.compile(t, product, nil).Close()) // An evaluator does not list its fallbacks.
	}, G.Float64, G.Float32)
}

func TestEveryTwinHasACase(t *testing.T) {
	for name := range readReferences(t) {
		if cases[name] == nil {
			t.Errorf("%q is only in pytorch.py", name)
		}
	}
}

func TestEveryFunctionHasACase(t *testing.T) {
	parse := func(name string) *ast.File {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		check(t, err)
		return file
	}
	used := map[string]bool{}
	for n := range ast.Preorder(parse("cases_test.go")) {
		if selector, ok := n.(*ast.SelectorExpr); ok && fmt.Sprint(selector.X) == "array" {
			used[selector.Sel.Name] = true
		}
	}
	names, err := filepath.Glob("*.go")
	check(t, err)
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		for _, declaration := range parse(name).Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() && !used[f.Name.Name] {
				t.Errorf("array.%s has no case: add one to cases_test.go, and its twin to testdata/pytorch.py", f.Name)
			}
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// panicOf returns the error that f panics with, if it does. Any other panic goes on.
func panicOf(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); err == nil {
				panic(cause)
			}
		}
	}()
	f()
	return nil
}
