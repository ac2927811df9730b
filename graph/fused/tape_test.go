package fused_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/tensors"
)

// These tests hold the machine to what programs expect of TapeMachine.

func dense(shape []int, backing any) *tensor.Dense {
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(backing))
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error %v, want %q", err, want)
	}
}

func TestBatchNormKeepsTapeMachinesStatistics(t *testing.T) {
	for _, shape := range [][]int{{7, 3}, {4, 3, 2, 5}} {
		trace := func(train, predict func(p *program) G.VM) (trace []float64) {
			p := blank(G.Float64)
			y, _, _, op, err := G.BatchNorm(p.weights(shape...), p.weights(shape...), p.weights(shape...), 0.3, 1e-5)
			must(t, err)
			p.loss = G.Must(G.Sum(G.Must(G.Cube(y))))
			must1(G.Grad(p.loss, p.params...))
			record := func(vm G.VM) {
				must(t, vm.RunAll())
				vm.Reset()
				mean, variance := op.Stats()
				trace = slices.Concat(trace, numbers(p.loss.Value()), numbers(mean), numbers(variance))
			}
			vm := train(p)
			record(vm)
			record(vm)
			must(t, op.SetTraining(false))
			record(vm)
			must(t, op.SetTraining(true))
			record(vm)
			record(predict(p))
			return trace
		}
		agree(t,
			trace(machines["fused"], func(p *program) G.VM { return must1(fused.New(p.loss, nil, fused.EvalMode())) }),
			trace(machines["tape"], func(p *program) G.VM { return G.NewTapeMachine(p.g, G.EvalMode()) }), 1e-12)
	}
}

func TestDropout(t *testing.T) {
	const dropped = 0.2
	p := blank(G.Float64)
	x := p.weights(100, 200)
	y := G.Must(G.Dropout(G.Must(G.Transpose(x)), dropped))
	var read G.Value
	G.Read(G.Must(G.Transpose(y)), &read)
	p.loss = G.Must(G.Sum(y))
	must1(G.Grad(p.loss, x))
	vm := machines["fused"](p)
	must(t, vm.RunAll())
	first, zeros := slices.Clone(numbers(read)), 0.0
	for i, y := range first {
		want, slope := numbers(x.Value())[i]/(1-dropped), 1/(1-dropped) // TapeMachine divides by the share dropped
		if y == 0 {
			zeros, want, slope = zeros+1, 0, 0
		}
		agree(t, []float64{y, numbers(must1(x.Grad()))[i]}, []float64{want, slope}, 1e-15)
	}
	agree(t, []float64{zeros / float64(len(first))}, []float64{dropped}, 0.1) // seven standard errors
	must(t, vm.RunAll())
	if slices.Equal(numbers(read), first) {
		t.Error("two runs dropped the same elements")
	}
	must(t, must1(fused.New(p.loss, nil, fused.EvalMode())).RunAll())
	agree(t, numbers(read), numbers(x.Value()), 0)
}

func TestRandomNodes(t *testing.T) {
	const draws = 40_000
	for _, dtype := range []tensor.Dtype{G.Float32, G.Float64} {
		g := G.NewGraph                             // one each, for gorgonia merges random nodes of the same shape
		for n, want := range map[*G.Node][]float64{ // the mean and the deviation
			G.UniformRandomNode(g(), dtype, 1, 4, draws):        {2.5, math.Sqrt(0.75)},
			G.GaussianRandomNode(g(), dtype, -2, 3, draws):      {-2, 3},
			G.BinomialRandomNode(g(), dtype, 5, 0.2, draws):     {1, math.Sqrt(0.8)},
			G.BinomialRandomNode(g(), dtype, 40, 0.1, 2, draws): {4, math.Sqrt(3.6)},
		} {
			mean, deviation := stat.MeanStdDev(results(t, n, nil), nil)
			agree(t, []float64{mean, deviation}, want, 0.04) // eight standard errors or more
		}
	}
}

func TestSlicesMayBeReaimed(t *testing.T) {
	p := blank(G.Float64)
	table := p.weights(6, 4)
	rows, column := G.Must(G.Slice(table, G.S(0, 2))), G.Must(G.Slice(G.Must(G.Tanh(table)), nil, G.S(1)))
	p.loss = add(G.Must(G.Sum(G.Must(G.Square(rows)))), G.Must(G.Sum(G.Must(G.Cube(column)))))
	must1(G.Grad(p.loss, table))
	vm := machines["fused"](p)
	for _, start := range []int{0, 3, 1, 0} {
		must(t, G.UnsafeLet(rows, G.S(start, start+2)))
		must(t, G.UnsafeLet(column, G.S((start+1)%4)))
		must(t, vm.RunAll())
		agree(t, slices.Concat(numbers(p.loss.Value()), numbers(must1(table.Grad()))), reference(p.loss, p.params), 1e-14)
	}
	for _, wrong := range []tensor.Slice{G.S(0, 3), G.S(5, 7), G.S(-1, 1)} {
		must(t, G.UnsafeLet(rows, wrong))
		wantError(t, vm.RunAll(), "must take 2 of the 6")
	}
}

func TestAReadWaitsForItsInputs(t *testing.T) {
	p := blank(G.Float32)
	prediction, y := G.Must(G.Exp(p.data(3))), G.NewVector(p.g, G.Float32, G.WithShape(3), G.WithName("y"))
	var cost G.Value
	G.Read(p.mse(prediction, y), &cost)
	m := must1(fused.New(prediction, nil))
	must(t, m.RunAll())
	if cost != nil {
		t.Fatalf("the cost is %v without targets", cost)
	}
	targets := numbers(prediction.Value())
	targets[1] += 3
	must(t, m.Let(y, tensors.Value(targets, []int{3}, G.Float32)))
	must(t, m.RunAll())
	agree(t, numbers(cost), []float64{3}, 1e-6)
}

func TestAReadWritesIntoItsVariablesTensor(t *testing.T) {
	p := blank(G.Float64)
	x, own := p.data(2, 3), make([]float64, 6)
	var read G.Value = dense([]int{3, 2}, own)
	G.Read(G.Must(G.Transpose(x)), &read)
	m := must1(fused.New(G.Must(G.Sum(x)), nil))
	must(t, m.RunAll())
	n := numbers(x.Value())
	agree(t, own, []float64{n[0], n[3], n[1], n[4], n[2], n[5]}, 0)
	read = dense([]int{2}, own[:2])
	wantError(t, m.RunAll(), "does not fit")
}

func TestLetAndSet(t *testing.T) {
	p := blank(G.Float64)
	step, state := p.data(50, 2), p.data(50, 2)
	next, unread := add(state, G.Must(G.Square(step))), G.Must(G.Neg(state))
	G.Read(next, new(G.Value))
	loss := G.Must(G.Mean(next))
	m := must1(fused.New(loss, nil, fused.Fixed(step)))
	must(t, m.Let(state, tensor.New(tensor.Of(G.Float64), tensor.WithShape(50, 2))))
	for _, c := range [][2]float64{{1, 1}, {2, 5}, {3, 14}} {
		must(t, m.Let(step, dense([]int{50, 2}, slices.Repeat([]float64{c[0]}, 100))))
		must(t, m.RunAll())
		agree(t, numbers(loss.Value()), c[1:], 0)
		must(t, m.Set(state, next))
	}
	wantError(t, m.Set(state, unread), "has no value")
}

func TestAGradientMayBeFedBack(t *testing.T) {
	p := blank(G.Float64)
	w, x := p.weights(40, 40), p.data(40, 40)
	p.loss = G.Must(G.Sum(G.Must(G.Tanh(G.Must(G.Mul(x, w))))))
	must1(G.Grad(p.loss, w))
	vm := machines["fused"](p)
	for range 3 {
		want := reference(p.loss, p.params)
		must(t, vm.RunAll())
		agree(t, numbers(must1(w.Grad())), want[1:], 1e-9)
		must(t, G.Let(x, must1(w.Grad())))
	}
}

// A doubler is a custom op that works in its operand's memory.
type doubler struct{ G.Op }

func (doubler) Do(x ...G.Value) (G.Value, error) {
	return tensor.Add(x[0], x[0], tensor.UseUnsafe())
}

func TestACustomOpChangesOnlyItsOwnResult(t *testing.T) {
	g := G.NewGraph()
	x := G.NodeFromAny(g, dense([]int{2}, []float64{1, 2}), G.WithName("x"))
	like := G.Must(G.Exp(G.NewVector(g, G.Float64, G.WithShape(2), G.WithName("other")))).Op()
	doubled := G.Must(G.ApplyOp(doubler{like}, x))
	out := times(doubled, x)
	m := must1(fused.New(out, nil))
	must(t, m.RunAll())
	must(t, m.RunAll())
	agree(t, numbers(out.Value()), []float64{2, 8}, 0)
	if got := m.Fallbacks(); !slices.Equal(got, G.Nodes{doubled}) {
		t.Errorf("the fallbacks are %v, want the custom op", got)
	}
	slot := G.Must(G.ApplyOp(G.Iop{}, x))
	wantError(t, must1(fused.New(G.Must(G.ApplyOp(doubler{like}, slot)), nil)).RunAll(), "gorgonia.Iop")
}

func TestMasksAreRefused(t *testing.T) {
	masked := tensor.New(tensor.WithBacking([]float64{1, 2}, []bool{true, false}))
	x := G.NodeFromAny(G.NewGraph(), masked, G.WithName("x"))
	wantError(t, must1(fused.New(G.Must(G.Sum(x)), nil)).RunAll(), "x has a mask")
}

func TestTwoGrads(t *testing.T) {
	p := blank(G.Float64)
	u, v := p.weights(3), p.weights(3)
	first, apart := G.Must(G.Sum(G.Must(G.Square(u)))), G.Must(G.Sum(G.Must(G.Cube(v))))
	second, never := G.Must(G.Sum(G.Must(G.Exp(u)))), G.Must(G.Sum(G.Must(G.Sin(u))))
	must1(G.Grad(first, u))
	must1(G.Grad(apart, v))
	must1(G.Grad(second, u))
	agree(t, results(t, first, G.Nodes{u}), reference(first, G.Nodes{u}), 1e-15)
	agree(t, results(t, apart, G.Nodes{v}), reference(apart, G.Nodes{v}), 1e-15)
	_, err := fused.New(second, G.Nodes{u})
	wantError(t, err, "was called first")
	_, err = fused.New(never, G.Nodes{u})
	wantError(t, err, "pass the loss that gorgonia.Grad was given")
	_, err = fused.New(apart, G.Nodes{u})
	wantError(t, err, "was called first")
}

func TestOtherTypes(t *testing.T) {
	g := G.NewGraph()
	x := G.NodeFromAny(g, dense([]int{3}, []float32{1, -2, 3}), G.WithName("x"))
	ids := G.NodeFromAny(g, dense([]int{4}, []int{1<<24 + 1, 2, 0, 2}), G.WithName("ids"))
	wide := G.NodeFromAny(g, dense([]int{2}, []float64{1e100, 1}), G.WithName("wide"))
	used := G.Must(G.Slice(ids, G.S(1, 4)))
	out := add(G.Must(G.ByIndices(x, used, 0)), G.Must(G.ConvType(used, G.Int, G.Float32)))
	var positive, first, negated G.Value
	G.Read(G.Must(G.Gt(x, G.NewConstant(float32(0)), false)), &positive)
	G.Read(G.Must(G.Slice(ids, G.S(0, 2))), &first)
	G.Read(G.Must(G.Neg(wide)), &negated)
	m := must1(fused.New(out, nil))
	must(t, m.RunAll())
	agree(t, numbers(out.Value()), []float64{5, 1, 5}, 0)
	agree(t, numbers(negated), []float64{-1e100, -1}, 0)
	if !slices.Equal(positive.Data().([]bool), []bool{true, false, true}) || !slices.Equal(first.Data().([]int), []int{1<<24 + 1, 2}) {
		t.Errorf("read %v and %v", positive, first)
	}
	ids.Value().(*tensor.Dense).Ints()[2] = 3
	wantError(t, m.RunAll(), "from 0 to 2")
}

func TestGlobalAveragePool(t *testing.T) {
	pooled := G.Must(G.GlobalAveragePool2D(blank(G.Float64).data(2, 3, 4, 5)))
	agree(t, results(t, pooled, nil), reference(pooled, nil), 1e-15)
}

func TestPoolingGivesATieToItsFirst(t *testing.T) {
	x := G.NodeFromAny(G.NewGraph(), dense([]int{1, 1, 2, 4}, []float64{0, 1, 2, 2, 1, 1, 2, 2}), G.WithName("x"))
	loss := G.Must(G.Sum(G.Must(G.MaxPool2D(x, []int{2, 2}, []int{0, 0}, []int{2, 2}))))
	must1(G.Grad(loss, x))
	agree(t, results(t, loss, G.Nodes{x}), []float64{3, 0, 1, 1, 0, 0, 0, 0, 0}, 0)
}
