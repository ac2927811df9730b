package array_test

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/fused"
)

func checkMentions(t *testing.T, err error, texts ...string) {
	t.Helper()
	if err == nil {
		t.Fatal("it was not refused")
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error lacks %q: %v", text, err)
		}
	}
}

// lineOf returns where a function starts, as an error would name it.
func lineOf(f func()) string {
	start := reflect.ValueOf(f).Pointer()
	_, line := runtime.FuncForPC(start).FileLine(start)
	return fmt.Sprintf("refusals_test.go:%d: ", line)
}

// withBackward returns an op that is its first operand, and has the given gradients.
func withBackward(gradients func(dy *G.Node) G.Nodes) func(...*G.Node) *G.Node {
	forward := func(x ...*G.Node) *G.Node { return x[0] }
	return array.Custom("mine", forward, func(_ G.Nodes, _, dy *G.Node) G.Nodes { return gradients(dy) })
}

func TestWrongCallsAreRefused(t *testing.T) {
	type window = array.Window
	in := newInputs(G.Float64)
	x, scalar, vector, matrix, signals, images := in.x, in.x(), in.x(4), in.x(2, 3), in.x(1, 4, 5), in.x(1, 4, 5, 6)
	ints, foreign := in.intIDs(2, 2, 3), newInputs(G.Float64).x(2, 3)
	narrow := G.NewMatrix(in.graph, G.Float32, G.WithShape(2, 3), G.WithName("narrow"))
	bools := G.NewMatrix(in.graph, G.Bool, G.WithShape(2, 3), G.WithName("bools"))
	empty := G.NewMatrix(in.graph, G.Float64, G.WithShape(0, 3), G.WithName("empty"))
	shapeless := G.NewMatrix(in.graph, G.Float64, G.WithName("shapeless"))
	var missing *G.Node

	tooFew := withBackward(func(dy *G.Node) G.Nodes { return G.Nodes{dy} })
	transposing := withBackward(func(dy *G.Node) G.Nodes { return G.Nodes{array.Transpose(dy)} })
	leaking := array.Custom("mine", func(x ...*G.Node) *G.Node { return array.Mul(x[0], scalar) }, nil)

	// Each call must stand on one line, which the error has to name.
	for _, c := range []struct {
		function, fault string
		call            func()
		mentions        string // several texts, with semicolons between them
	}{
		{"Add", "unequal lengths", func() { array.Add(matrix, vector) }, "(2, 3);(4)"},
		{"Sub", "a vector for the first axis", func() { array.Sub(x(2), matrix) }, "(2);(2, 3)"},
		{"Pow", "unequal lengths", func() { array.Pow(matrix, x(3, 2)) }, "(2, 3);(3, 2)"},
		{"And", "unequal lengths", func() { array.And(matrix, vector) }, "(2, 3);(4)"},
		{"Where", "a condition that does not fit", func() { array.Where(vector, matrix, 0) }, "(2, 3);(4)"},
		{"Where", "branches that do not fit", func() { array.Where(scalar, matrix, vector) }, "(2, 3);(4)"},
		{"Clip", "a bound that does not fit", func() { array.Clip(matrix, 0, vector) }, "(2, 3);(4)"},
		{"Mul", "two numbers", func() { array.Mul(2, 3.5) }, "plain numbers"},

		{"Add", "mixed floats", func() { array.Add(matrix, narrow) }, "float32;float64"},
		{"Pow", "mixed floats with a fixed exponent", func() { array.Pow(matrix, array.Full(narrow, 2)) }, "float32;float64"},
		{"Concat", "mixed floats", func() { array.Concat(0, narrow, matrix) }, "float32;float64"},
		{"Einsum", "mixed floats", func() { array.Einsum("ij,ij", narrow, matrix) }, "float32;float64"},
		{"Exp", "ints", func() { array.Exp(ints) }, "holds int"},
		{"OneHot", "ints", func() { array.OneHot(ints, 2) }, "holds int"},
		{"Where", "bools", func() { array.Where(bools, matrix, 0) }, "holds bool"},
		{"Gather", "bools", func() { array.Gather(matrix, 0, bools) }, "holds bool"},
		{"Add", "two graphs", func() { array.Add(matrix, foreign) }, "another graph"},
		{"Stack", "two graphs", func() { array.Stack(0, matrix, foreign) }, "another graph"},
		{"Grad", "two graphs", func() { array.Grad(array.Sin(matrix), foreign) }, "another graph"},
		{"Grad", "ints", func() { array.Grad(array.Gather(matrix, 0, ints), ints) }, "holds int"},
		{"Add", "a nil node", func() { array.Add(matrix, missing) }, "nil"},
		{"Mean", "an empty input", func() { array.Mean(empty) }, "(0, 3)"},
		{"Exp", "an input without a shape", func() { array.Exp(shapeless) }, "shape"},

		{"Sum", "an axis too high", func() { array.Sum(matrix, 2) }, "axis 2;(2, 3)"},
		{"Mean", "an axis too low", func() { array.Mean(matrix, -3) }, "axis -3;(2, 3)"},
		{"Max", "an axis twice", func() { array.Max(matrix, 1, -1) }, "twice;(2, 3)"},
		{"Prod", "an axis of a scalar", func() { array.Prod(scalar, 0) }, "scalar"},
		{"Softmax", "an axis too high", func() { array.Softmax(matrix, 2) }, "axis 2;(2, 3)"},
		{"CumSum", "an axis too high", func() { array.CumSum(vector, 1) }, "axis 1;(4)"},
		{"Norm", "the order 0", func() { array.Norm(matrix, 0) }, "order is 0"},
		{"Norm", "the order NaN", func() { array.Norm(matrix, math.NaN()) }, "order is NaN"},
		{"Var", "a ddof above the count", func() { array.Var(matrix, 3, 0) }, "(2, 3)"},

		{"Reshape", "another size", func() { array.Reshape(matrix, 4, 2) }, "(2, 3);(4, 2)"},
		{"Reshape", "a rest", func() { array.Reshape(matrix, 4, -1) }, "(2, 3);(4, -1)"},
		{"Reshape", "two free lengths", func() { array.Reshape(matrix, -1, -1) }, "(-1, -1)"},
		{"Reshape", "a free length beside 0", func() { array.Reshape(matrix, -1, 0) }, "(-1, 0)"},
		{"Reshape", "negative lengths", func() { array.Reshape(matrix, -2, -3) }, "(-2, -3)"},
		{"ExpandDims", "an axis too high", func() { array.ExpandDims(matrix, 3) }, "axis 3;(2, 3)"},
		{"Squeeze", "a long axis", func() { array.Squeeze(matrix, 0) }, "(2, 3)"},
		{"Transpose", "too few axes", func() { array.Transpose(signals, 1, 0) }, "(1, 4, 5)"},
		{"Transpose", "an axis twice", func() { array.Transpose(matrix, 0, -2) }, "twice;(2, 3)"},
		{"SwapAxes", "an axis too high", func() { array.SwapAxes(matrix, 0, 2) }, "axis 2;(2, 3)"},
		{"BroadcastTo", "a shorter axis", func() { array.BroadcastTo(matrix, 1, 3) }, "(2, 3);(1, 3)"},
		{"BroadcastTo", "fewer axes", func() { array.BroadcastTo(x(1, 3), 3) }, "(1, 3);(3)"},
		{"BroadcastTo", "another length", func() { array.BroadcastTo(matrix, 2, 6) }, "(2, 3);(2, 6)"},
		{"Concat", "no parts", func() { array.Concat(0) }, "no arrays"},
		{"Concat", "scalars", func() { array.Concat(0, scalar, scalar) }, "scalar"},
		{"Concat", "unequal ranks", func() { array.Concat(1, matrix, vector) }, "(2, 3);(4)"},
		{"Concat", "unequal lengths", func() { array.Concat(0, matrix, x(2, 4)) }, "(2, 3);(2, 4)"},
		{"Stack", "a column and a vector", func() { array.Stack(0, x(4, 1), vector) }, "(4, 1);(4)"},
		{"Stack", "an axis too high", func() { array.Stack(3, matrix, matrix) }, "axis 3;(2, 3)"},

		{"Constant", "too few numbers", func() { array.Constant(scalar, []float64{1, 2}, 2, 3) }, "2 numbers;(2, 3)"},
		{"Constant", "no numbers", func() { array.Constant(scalar, nil) }, "(0)"},
		{"Full", "a size that overflows", func() { array.Full(scalar, 1, 1<<30, 1<<30, 16) }, "(1073741824, 1073741824, 16)"},
		{"Arange", "a negative length", func() { array.Arange(scalar, -1) }, "(-1)"},
		{"Eye", "no columns", func() { array.Eye(scalar, 2, 0) }, "(2, 0)"},
		{"OneHot", "no classes", func() { array.OneHot(vector, 0) }, "(4, 0)"},

		{"Slice", "equal bounds", func() { array.Slice(matrix, 1, 2, 2) }, "2:2;(2, 3)"},
		{"Slice", "a start past the end", func() { array.Slice(vector, 0, 4, array.End) }, "nothing;(4)"},
		{"SliceStep", "a step of 0", func() { array.SliceStep(vector, 0, 0, 4, 0) }, "0:4:0;(4)"},
		{"SliceStep", "a step the wrong way", func() { array.SliceStep(vector, 0, 0, 4, -1) }, "0:4:-1;(4)"},
		{"Flip", "an axis too high", func() { array.Flip(vector, 1) }, "axis 1;(4)"},
		{"Select", "an index too high", func() { array.Select(matrix, 0, 2) }, "index 2;(2, 3)"},
		{"Take", "an index too low", func() { array.Take(matrix, 1, 0, -4) }, "index -4;(2, 3)"},
		{"Take", "no indices", func() { array.Take(matrix, 1) }, "(2, 0)"},
		{"Pad", "a negative count", func() { array.Pad(matrix, 0, 1, -1) }, "-1;(2, 3)"},
		{"Gather", "an axis too high", func() { array.Gather(vector, 1, ints) }, "axis 1;(4)"},
		{"ScatterAdd", "updates that do not fit", func() { array.ScatterAdd(vector, 0, ints, x(2)) }, "(2);(2, 3)"},
		{"GatherElements", "unequal ranks", func() { array.GatherElements(vector, 0, ints) }, "(4);(2, 3)"},
		{"GatherElements", "unequal lengths", func() { array.GatherElements(x(4, 3), 1, ints) }, "(4, 3);(2, 3)"},
		{"ScatterAddElements", "updates that do not fit", func() { array.ScatterAddElements(matrix, 0, ints, vector) }, "(4);(2, 3)"},

		{"MatMul", "unequal lengths", func() { array.MatMul(matrix, x(4, 2)) }, "(2, 3);(4, 2)"},
		{"MatMul", "an inner length of 1", func() { array.MatMul(x(2, 1), x(3, 2)) }, "(2, 1);(3, 2)"},
		{"MatMul", "a scalar", func() { array.MatMul(scalar, matrix) }, "();(2, 3)"},
		{"MatMul", "unequal batches", func() { array.MatMul(x(2, 1, 2), x(3, 2, 1)) }, "(2, 1, 2);(3, 2, 1)"},
		{"Einsum", "no operands", func() { array.Einsum("") }, "no arrays"},
		{"Einsum", "too few operands", func() { array.Einsum("ij,jk", matrix) }, "ij,jk;(2, 3)"},
		{"Einsum", "too few letters", func() { array.Einsum("i", matrix) }, "(2, 3)"},
		{"Einsum", "too many letters beside dots", func() { array.Einsum("...ijk", matrix) }, "(2, 3)"},
		{"Einsum", "a digit", func() { array.Einsum("i1", matrix) }, "(2, 3)"},
		{"Einsum", "dots twice", func() { array.Einsum("...i...", matrix) }, "(2, 3)"},
		{"Einsum", "two arrows", func() { array.Einsum("ij->i->j", matrix) }, "(2, 3)"},
		{"Einsum", "a new letter in the result", func() { array.Einsum("ij->k", matrix) }, "(2, 3)"},
		{"Einsum", "a letter twice in the result", func() { array.Einsum("i->ii", vector) }, "(4)"},
		{"Einsum", "a comma in the result", func() { array.Einsum("ij->i,j", matrix) }, "(2, 3)"},
		{"Einsum", "a result without the dots", func() { array.Einsum("...i->i", matrix) }, "(2, 3)"},
		{"Einsum", "unequal lengths", func() { array.Einsum("ij,j", matrix, vector) }, "(2, 3);(4)"},
		{"Einsum", "a diagonal that is not square", func() { array.Einsum("ii", x(1, 3)) }, "(1, 3)"},
		{"Diag", "a scalar", func() { array.Diag(scalar) }, "scalar"},
		{"Diagonal", "a vector", func() { array.Diagonal(vector) }, "(4)"},
		{"Trace", "a vector", func() { array.Trace(vector) }, "(4)"},
		{"Det", "a wide matrix", func() { array.Det(matrix) }, "(2, 3)"},
		{"SlogDet", "a vector", func() { array.SlogDet(vector) }, "(4)"},
		{"Inv", "a scalar", func() { array.Inv(scalar) }, "()"},
		{"Solve", "too many rows", func() { array.Solve(x(2, 2), vector) }, "(2, 2);(4)"},
		{"Solve", "unequal batches", func() { array.Solve(x(4, 2, 2), x(3, 2, 1)) }, "(4, 2, 2);(3, 2, 1)"},

		{"Conv", "no sides", func() { array.Conv(matrix, matrix, window{}) }, "(2, 3)"},
		{"Conv", "unequal ranks", func() { array.Conv(images, x(2, 4, 2), window{}) }, "(1, 4, 5, 6);(2, 4, 2)"},
		{"Conv", "other channels", func() { array.Conv(signals, x(2, 3, 2), window{}) }, "(1, 4, 5);(2, 3, 2)"},
		{"Conv", "unequal groups", func() { array.Conv(signals, x(3, 2, 2), window{Groups: 2}) }, "(1, 4, 5);(3, 2, 2)"},
		{"Conv", "negative groups", func() { array.Conv(signals, x(2, 4, 2), window{Groups: -1}) }, "(1, 4, 5);-1 groups"},
		{"Conv", "too long a filter", func() { array.Conv(signals, x(2, 4, 6), window{}) }, "(1, 4, 5);(6)"},
		{"Conv", "too wide a dilation", func() { array.Conv(signals, x(2, 4, 2), window{Dilation: list(5)}) }, "(1, 4, 5);(2)"},
		{"Conv", "a stride of 0", func() { array.Conv(signals, x(2, 4, 2), window{Stride: list(0)}) }, "(1, 4, 5);Stride"},
		{"Fold", "other patches", func() { array.Fold(images, window{Size: list(2)}, 1, 4, 5) }, "(1, 4, 5, 6);(1, 4, 4, 2)"},
		{"Windows", "too many sizes", func() { array.Windows(images, window{Size: list(2, 2, 2)}) }, "(1, 4, 5, 6);Size"},
		{"Windows", "negative padding", func() { array.Windows(images, window{Size: list(2), PadAfter: list(0, -1)}) }, "(1, 4, 5, 6);PadAfter"},
		{"MeanPool", "no size", func() { array.MeanPool(images, window{}) }, "(1, 4, 5, 6);Size"},
		{"MaxPool", "only padding at the start", func() { array.MaxPool(signals, window{Size: list(2), Pad: list(2)}) }, "(1, 4, 5);only padding"},
		{"MaxPool", "only padding at the end", func() { array.MaxPool(signals, window{Size: list(2), PadAfter: list(3)}) }, "(1, 4, 5);only padding"},
		{"MaxPool", "only padding at both ends", func() { array.MaxPool(signals, window{Size: list(2), Pad: list(1), Dilation: list(6)}) }, "(1, 4, 5);only padding"},

		{"CrossEntropy", "classes for targets", func() { array.CrossEntropy(matrix, x(2), 1) }, "(2, 3);(2)"},
		{"BinaryCrossEntropy", "unequal lengths", func() { array.BinaryCrossEntropy(matrix, vector) }, "(2, 3);(4)"},
		{"Huber", "a negative delta", func() { array.Huber(vector, -1) }, "-1"},

		{"Grad", "a backward with too few gradients", func() { array.Grad(tooFew(matrix, vector), matrix) }, `"mine";2 operands;1 gradient`},
		{"Grad", "a backward with a wrong shape", func() { array.Grad(transposing(matrix), matrix) }, `"mine";(2, 3);(3, 2)`},
		{"Custom", "a forward with an input of its own", func() { leaking(matrix) }, `"mine";` + scalar.Name()},
	} {
		t.Run(c.function+" with "+c.fault, func(t *testing.T) {
			checkMentions(t, panicOf(c.call), append(strings.Split(c.mentions, ";"), lineOf(c.call)+"array."+c.function+": ")...)
		})
	}
}

func TestGorgoniasGradReturnsTheFaultOfABackward(t *testing.T) {
	narrowed := func(dy *G.Node) G.Nodes { return G.Nodes{array.Full(G.NewConstant(float32(1)), 1, dy.Shape()...)} }
	for mention, gradients := range map[string]func(dy *G.Node) G.Nodes{
		"2 gradients": func(dy *G.Node) G.Nodes { return G.Nodes{dy, dy} },
		"(3, 2)":      func(dy *G.Node) G.Nodes { return G.Nodes{array.Transpose(dy)} },
		"float32":     narrowed,
	} {
		t.Run(mention, func(t *testing.T) {
			x := newInputs(G.Float64).x(2, 3)
			_, err := G.Grad(array.Sum(withBackward(gradients)(x)), x)
			checkMentions(t, err, "refusals_test.go:", `"mine"`, mention)
		})
	}
}

func TestABadIDFailsTheRun(t *testing.T) {
	for name, f := range map[string]func(x, ids *G.Node) *G.Node{
		"Gather":             func(x, ids *G.Node) *G.Node { return array.Gather(x, 0, ids) },
		"GatherElements":     func(x, ids *G.Node) *G.Node { return array.GatherElements(x, 0, ids) },
		"ScatterAdd":         func(x, ids *G.Node) *G.Node { return array.ScatterAdd(x, 0, ids, array.Sum(x)) },
		"ScatterAddElements": func(x, ids *G.Node) *G.Node { return array.ScatterAddElements(x, 0, ids, array.Sum(x)) },
	} {
		for id, ids := range map[string]any{
			"3": []float64{0, 3}, "-1": []float64{-1, 0}, "1.5": []float64{0, 1.5}, "NaN": []float64{0, math.NaN()},
			"7": []int{0, 7}, "-2": []int{-2, 0},
		} {
			t.Run(name+" at "+id, func(t *testing.T) {
				in := newInputs(G.Float64)
				y := f(in.x(3), G.NodeFromAny(in.graph, tensor.New(tensor.WithBacking(ids)), G.WithName("ids")))
				machine, err := fused.New(y, nil)
				check(t, err)
				for _, machine := range []G.VM{machine, G.NewTapeMachine(in.graph)} {
					checkMentions(t, machine.RunAll(), " "+id)
					check(t, machine.Close())
				}
			})
		}
	}
}
