package fused_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/fused"
)

type network struct {
	x, y, prediction, loss *G.Node
	params                 G.Nodes
}

// newNetwork returns a small network whose root mean square needs two passes.
func newNetwork(t *testing.T, rows int) network {
	g, r := G.NewGraph(), rand.New(rand.NewPCG(1, 2))
	n := network{x: randomInput(g, r, "x", rows, 11), y: randomInput(g, r, "y", rows)}
	n.params = G.Nodes{randomInput(g, r, "w", 11, 5), randomInput(g, r, "v", 5), randomInput(g, r, "c")}
	hidden := G.Must(G.Tanh(G.Must(G.Mul(n.x, n.params[0]))))
	n.prediction = G.Must(G.Add(G.Must(G.Mul(hidden, n.params[1])), n.params[2]))
	n.loss = G.Must(G.Sqrt(G.Must(G.Mean(G.Must(G.Square(G.Must(G.Sub(n.prediction, n.y))))))))
	_, err := G.Grad(n.loss, n.params...)
	must(t, err)
	return n
}

func (n network) machine(t *testing.T, options ...fused.Option) *fused.Machine {
	m, err := fused.New(n.loss, n.params, options...)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func TestTrainingAgreesWithTapeMachine(t *testing.T) {
	train := func(machine func(network) G.VM) (trace []float64) {
		n := newNetwork(t, 700)
		var prediction G.Value
		G.Read(n.prediction, &prediction)
		vm, solver := machine(n), G.NewVanillaSolver(G.WithLearnRate(0.1))
		defer vm.Close()
		for range 100 {
			must(t, vm.RunAll())
			trace = append(trace, numbers(n.loss.Value())[0], numbers(prediction)[699])
			must(t, solver.Step(G.NodesToValueGrads(n.params)))
			vm.Reset()
		}
		return append(trace, numbers(n.params[0].Value())...)
	}
	agree(t, train(func(n network) G.VM { return n.machine(t, fused.Fixed(n.x, n.y)) }),
		train(func(n network) G.VM { return G.NewTapeMachine(n.loss.Graph(), G.BindDualValues(n.params...)) }), 1e-12)
}

func TestChangedInputsAreSeen(t *testing.T) {
	n := newNetwork(t, 100)
	m := n.machine(t)
	wide := randomInput(G.NewGraph(), rand.New(rand.NewPCG(3, 4)), "wide", 100, 20).Value().(*tensor.Dense)
	view, err := wide.Slice(nil, G.S(2, 13))
	must(t, err)
	for name, change := range map[string]func(){
		"in place": func() { numbers(n.y.Value())[7] += 5 },
		"scalar":   func() { must(t, G.Let(n.params[2], 3.0)) },
		"view":     func() { must(t, G.Let(n.x, view)) },
	} {
		must(t, m.RunAll())
		before := numbers(n.loss.Value())[0]
		change()
		must(t, m.RunAll())
		got := numbers(n.loss.Value())
		if got[0] == before {
			t.Errorf("%s: the loss did not change", name)
		}
		known := map[*G.Node]G.Value{n.x: n.x.Value().(*tensor.Dense).Materialize()}
		agree(t, got, numbers(interpret(n.loss, known, exactly)), 1e-13)
	}
}

func TestFloat32(t *testing.T) {
	g := G.NewGraph()
	x := G.NewMatrix(g, G.Float32, G.WithName("x"), G.WithValue(tensor.New(tensor.WithShape(2, 2), tensor.WithBacking([]float32{1, 2, 3, 4}))))
	w := G.NewVector(g, G.Float32, G.WithName("w"), G.WithValue(tensor.New(tensor.WithBacking([]float32{1, 1}))))
	loss := G.Must(G.Mean(G.Must(G.Square(G.Must(G.Mul(x, w))))))
	_, err := G.Grad(loss, w)
	must(t, err)
	must(t, network{loss: loss, params: G.Nodes{w}}.machine(t).RunAll())
	gradient, err := w.Grad()
	must(t, err)
	if loss.Value().Data() != float32(29) || !slices.Equal(gradient.Data().([]float32), []float32{24, 34}) {
		t.Errorf("loss %v and gradient %v, want 29 and [24 34]", loss.Value(), gradient)
	}
}

func TestAnOutputMayBeFedBack(t *testing.T) {
	g, r := G.NewGraph(), rand.New(rand.NewPCG(9, 9))
	a, x := randomInput(g, r, "a", 300, 300), randomInput(g, r, "x", 300)
	out := G.Must(G.Tanh(G.Must(G.Mul(a, x))))
	m := network{loss: out}.machine(t)
	for range 3 {
		want := reference(out, nil)
		must(t, m.RunAll())
		agree(t, numbers(out.Value()), want, 1e-12)
		must(t, G.Let(x, out.Value()))
	}
}

func TestColumnMajorInputs(t *testing.T) {
	g := G.NewGraph()
	x := G.NodeFromAny(g, tensor.New(tensor.WithShape(3, 2), tensor.AsFortran([]float64{1, 2, 3, 4, 5, 6})), G.WithName("x"))
	agree(t, results(t, G.Must(G.Sum(x, 1)), nil), []float64{3, 7, 11}, 0)
}

func TestALongChainOfSums(t *testing.T) {
	w := randomInput(G.NewGraph(), rand.New(rand.NewPCG(1, 9)), "w", 1000)
	h := w
	for range 20 {
		h = G.Must(G.Tanh(G.Must(G.Sub(h, G.Must(G.Mean(h))))))
	}
	loss := G.Must(G.Sum(G.Must(G.Square(h))))
	_, err := G.Grad(loss, w)
	must(t, err)
	agree(t, results(t, loss, G.Nodes{w}), reference(loss, G.Nodes{w}), 1e-12)
}

// Each step has two uses of the one before, which must not double the compiler's work.
func TestALongChainOnATableOfPairs(t *testing.T) {
	g, r := G.NewGraph(), rand.New(rand.NewPCG(2, 9))
	rows, cols := randomInput(g, r, "rows", 40, 1), randomInput(g, r, "cols", 1, 9)
	h := G.Must(G.BroadcastAdd(rows, cols, []byte{1}, []byte{0}))
	for range 60 {
		h = G.Must(G.Cos(times(h, h)))
	}
	loss := G.Must(G.Sum(times(h, randomInput(g, r, "x", 40, 9))))
	agree(t, results(t, loss, nil), reference(loss, nil), 1e-9)
}

// BinaryXent deletes a node, which misleads the graph's own index of operands.
func TestGraphsThatLostANode(t *testing.T) {
	g, r := G.NewGraph(), rand.New(rand.NewPCG(7, 8))
	z, y := randomInput(g, r, "z", 5), randomInput(g, r, "y", 5)
	loss := G.Must(G.Sum(G.Must(G.BinaryXent(G.Must(G.Sigmoid(z)), y))))
	want := 0.0
	for i, z := range numbers(z.Value()) {
		want += math.Log1p(math.Exp(z)) - numbers(y.Value())[i]*z
	}
	agree(t, results(t, loss, nil), []float64{want}, 1e-13)
}

// A faultyOp is a user's own op, which shares a name with one of gorgonia's.
type faultyOp struct{ G.Op }

func (faultyOp) Do(...G.Value) (G.Value, error) { panic("out of order") }

func TestFaultsAreErrors(t *testing.T) {
	g := G.NewGraph()
	x, unset := G.NewScalar(g, G.Float64, G.WithName("x"), G.WithValue(1.0)), G.NewScalar(g, G.Float64, G.WithName("unset"))
	for want, n := range map[string]network{
		"out of order":       {loss: G.Must(G.ApplyOp(faultyOp{G.Must(G.Exp(unset)).Op()}, x))},
		"unset has no value": {loss: G.Must(G.Add(x, unset))},
		"call gorgonia.Grad": {loss: G.Must(G.Square(x)), params: G.Nodes{x}},
		"not part of a":      {},
	} {
		m, err := fused.New(n.loss, n.params)
		if err == nil {
			err = m.RunAll()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestWarmRunsDoNotAllocate(t *testing.T) {
	n := newNetwork(t, 5000)
	m := n.machine(t, fused.Fixed(n.x))
	memtest.NoAllocations(t, "a run", func() { must(t, m.RunAll()) })
}

func TestMemoryStaysAtTileSize(t *testing.T) {
	const rows = 400_000
	n := newNetwork(t, rows)
	if used := memtest.Bytes(t, func() { must(t, n.machine(t, fused.Threads(2)).RunAll()) }); used > 8*rows/2 {
		t.Errorf("the machine took %d bytes: over half of one column", used)
	}
}

func TestNoGoroutineOutlivesItsUse(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	others := goleak.IgnoreCurrent()
	m := newNetwork(t, 20_000).machine(t)
	must(t, m.RunAll())
	goleak.VerifyNone(t, others) // an idle machine has nothing running
	must(t, m.RunAll())
	must(t, m.Close())
	goleak.VerifyNone(t, others)
}
