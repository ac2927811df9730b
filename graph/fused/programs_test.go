package fused_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/tensors"
)

// A program is a model of the kind that people write for TapeMachine, from
// gorgonia's ops alone.
type program struct {
	*rand.Rand
	g      *G.ExprGraph
	dtype  tensor.Dtype
	params G.Nodes
	loss   *G.Node
	random bool
	next   func() // what it does between runs
	made   int
}

var programs = []struct {
	name  string
	build func(p *program) *G.Node
}{
	{"regression", func(p *program) *G.Node {
		return p.mse(add(G.Must(G.Mul(p.data(150, 5), p.weights(5))), p.weights()), p.data(150))
	}},
	{"logistic", func(p *program) *G.Node {
		chance := G.Must(G.Sigmoid(G.Must(G.Mul(p.data(10_000, 20), p.weights(20)))))
		return G.Must(G.Mean(G.Must(G.BinaryXent(chance, p.data(10_000)))))
	}},
	{"xor", func(p *program) *G.Node {
		return p.mse(G.Must(G.Sigmoid(p.dense(G.Must(G.Tanh(p.dense(p.data(4, 2), 8))), 1))), p.data(4, 1))
	}},
	{"perceptron-1", func(p *program) *G.Node { return p.perceptron(1) }},
	{"perceptron-10", func(p *program) *G.Node { return p.perceptron(10) }},
	{"perceptron-100", func(p *program) *G.Node { return p.perceptron(100) }},
	{"autoencoder-1", func(p *program) *G.Node { return p.autoencoder(1) }},
	{"autoencoder-120", func(p *program) *G.Node { return p.autoencoder(120) }},
	{"variational", (*program).variational},
	{"characters", func(p *program) *G.Node { return p.characters(20) }},
	{"convnet", func(p *program) *G.Node { return p.convnet(p.dropout) }},
	{"batchnorm", func(p *program) *G.Node { return p.convnet(p.batchNorm) }},
}

func blank(dtype tensor.Dtype) *program {
	return &program{Rand: rand.New(rand.NewPCG(1, 2)), g: G.NewGraph(), dtype: dtype, next: func() {}}
}

func newProgram(tb testing.TB, dtype tensor.Dtype, build func(*program) *G.Node) *program {
	p := blank(dtype)
	p.loss = build(p)
	if _, err := G.Grad(p.loss, p.params...); err != nil {
		tb.Fatal(err)
	}
	return p
}

func (p *program) input(shape []int, draw func() float64) *G.Node {
	values := make([]float64, max(1, tensor.Shape(shape).TotalSize()))
	for i := range values {
		values[i] = draw()
	}
	p.made++
	return G.NodeFromAny(p.g, tensors.Value(values, shape, p.dtype), G.WithName(fmt.Sprint("in", p.made)))
}

func (p *program) data(shape ...int) *G.Node { return p.input(shape, p.Float64) }

func (p *program) weights(shape ...int) *G.Node {
	spread := 1 / math.Sqrt(float64(slices.Max(append(shape, 16))))
	p.params = append(p.params, p.input(shape, func() float64 { return spread * (2*p.Float64() - 1) }))
	return p.params[len(p.params)-1]
}

func add(a, b *G.Node) *G.Node   { return G.Must(G.Add(a, b)) }
func times(a, b *G.Node) *G.Node { return G.Must(G.HadamardProd(a, b)) }

func (p *program) biased(x *G.Node) *G.Node {
	return G.Must(G.BroadcastAdd(x, p.weights(1, x.Shape()[1]), nil, []byte{0}))
}

func (p *program) dense(x *G.Node, width int) *G.Node {
	return p.biased(G.Must(G.Mul(x, p.weights(x.Shape()[1], width))))
}

func (p *program) mse(a, b *G.Node) *G.Node {
	return G.Must(G.Mean(G.Must(G.Square(G.Must(G.Sub(a, b))))))
}

func (p *program) classify(h *G.Node) *G.Node {
	logarithms := G.Must(G.LogSoftMax(G.Must(G.Mul(h, p.weights(h.Shape()[1], 10)))))
	return G.Must(G.Neg(G.Must(G.Mean(times(logarithms, p.data(h.Shape()[0], 10))))))
}

func (p *program) perceptron(batch int) *G.Node {
	h := p.data(batch, 784)
	for _, width := range []int{300, 100} {
		h = G.Must(G.Rectify(G.Must(G.Mul(h, p.weights(h.Shape()[1], width)))))
	}
	return p.classify(h)
}

// autoencoder has tied weights, and drops some of its input.
func (p *program) autoencoder(batch int) *G.Node {
	p.random = true
	x, w := p.data(batch, 784), p.weights(784, 1000)
	noisy := times(x, G.BinomialRandomNode(p.g, p.dtype, 1, 0.7, batch, 784))
	code := G.Must(G.Sigmoid(p.biased(G.Must(G.Mul(noisy, w)))))
	return p.mse(G.Must(G.Sigmoid(p.biased(G.Must(G.Mul(code, G.Must(G.Transpose(w))))))), x)
}

func (p *program) variational() *G.Node {
	p.random = true
	x := p.data(100, 784)
	h := G.Must(G.Rectify(p.dense(x, 256)))
	mean, spread := p.dense(h, 8), G.Must(G.Exp(p.dense(h, 8)))
	code := add(mean, times(spread, G.GaussianRandomNode(p.g, p.dtype, 0, 1, 100, 8)))
	decoded := G.Must(G.Sigmoid(p.dense(G.Must(G.Rectify(p.dense(code, 256))), 784)))
	return add(p.mse(decoded, x), G.Must(G.Mean(G.Must(G.Square(mean)))))
}

// characters is an LSTM unrolled as products of matrices and vectors. It is given each
// text by re-aiming slices.
func (p *program) characters(steps int) *G.Node {
	const letters, width, size = 60, 20, 100
	table, out := p.weights(letters, width), p.weights(letters, size)
	var gates [4]func(x, h *G.Node) *G.Node
	for i := range gates {
		u, v, b := p.weights(size, width), p.weights(size, size), p.weights(size)
		gates[i] = func(x, h *G.Node) *G.Node { return add(add(G.Must(G.Mul(u, x)), G.Must(G.Mul(v, h))), b) }
	}
	h, cell, loss := p.data(size), p.data(size), p.data()
	var aimed G.Nodes
	for t := range steps {
		x := G.Must(G.Slice(table, G.S(t%letters)))
		gate := func(i int) *G.Node { return G.Must(G.Sigmoid(gates[i](x, h))) }
		cell = add(times(gate(0), cell), times(gate(1), G.Must(G.Tanh(gates[2](x, h)))))
		h = times(gate(3), G.Must(G.Tanh(cell)))
		right := G.Must(G.Slice(G.Must(G.LogSoftMax(G.Must(G.Mul(out, h)))), G.S(t%letters)))
		loss, aimed = G.Must(G.Sub(loss, right)), append(aimed, x, right)
	}
	aims := make([]tensor.Slice, letters)
	for i := range aims {
		aims[i] = G.S(i)
	}
	p.next = func() {
		for _, n := range aimed {
			if err := G.UnsafeLet(n, aims[p.IntN(letters)]); err != nil {
				panic(err)
			}
		}
	}
	return loss
}

func (p *program) dropout(x *G.Node) *G.Node {
	p.random = true
	return G.Must(G.Dropout(x, 0.2))
}

func (p *program) batchNorm(x *G.Node) *G.Node {
	channels := x.Shape()[1]
	y, _, _, _, err := G.BatchNorm(x, p.weights(1, channels, 1, 1), p.weights(1, channels, 1, 1), 0.1, 1e-5)
	return G.Must(y, err)
}

func (p *program) convnet(regularise func(*G.Node) *G.Node) *G.Node {
	const batch = 16
	h, one, two := p.data(batch, 1, 28, 28), []int{1, 1}, []int{2, 2}
	for _, channels := range []int{32, 64, 128} {
		h = G.Must(G.Conv2d(h, p.weights(channels, h.Shape()[1], 3, 3), []int{3, 3}, one, one, one))
		h = regularise(G.Must(G.MaxPool2D(G.Must(G.Rectify(h)), two, []int{0, 0}, two)))
	}
	h = G.Must(G.Reshape(h, tensor.Shape{batch, 128 * 3 * 3}))
	return p.classify(G.Must(G.Rectify(G.Must(G.Mul(h, p.weights(128*3*3, 625))))))
}

// machines holds the one line in which two programs differ.
var machines = map[string]func(p *program) G.VM{
	"tape":  func(p *program) G.VM { return G.NewTapeMachine(p.g, G.BindDualValues(p.params...)) },
	"fused": func(p *program) G.VM { return must1(fused.New(p.loss, p.params)) },
}

func (p *program) run(tb testing.TB, vm G.VM) {
	if err := vm.RunAll(); err != nil {
		tb.Fatal(err)
	}
	vm.Reset()
	p.next()
}

func TestProgramsTrainAsOnTapeMachine(t *testing.T) {
	for dtype, tolerance := range map[tensor.Dtype]float64{G.Float64: 1e-9, G.Float32: 1e-3} {
		for _, c := range programs {
			t.Run(fmt.Sprint(c.name, "/", dtype), func(t *testing.T) {
				train := func(machine string) (trace []float64) {
					p := newProgram(t, dtype, c.build)
					if p.random && machine == "tape" {
						return nil
					}
					vm, solver := machines[machine](p), G.NewVanillaSolver(G.WithLearnRate(0.05))
					defer vm.Close()
					for range 3 {
						p.run(t, vm)
						trace = append(trace, numbers(p.loss.Value())[0])
						for _, w := range p.params {
							trace = append(trace, numbers(must1(w.Grad()))...)
						}
						must(t, solver.Step(G.NodesToValueGrads(p.params)))
					}
					if m, ok := vm.(*fused.Machine); ok {
						needsNothingMore(t, m)
					}
					return trace
				}
				if got, want := train("fused"), train("tape"); want != nil {
					agree(t, got, want, tolerance)
				}
			})
		}
	}
}

func needsNothingMore(t *testing.T, m *fused.Machine) {
	t.Helper()
	if fallbacks := m.Fallbacks(); len(fallbacks) > 0 {
		t.Errorf("no kernel for %v", fallbacks[0].Op())
	}
	memtest.NoAllocations(t, "a run", func() { must(t, m.RunAll()) })
}

// BenchmarkPrograms times RunAll on both machines.
func BenchmarkPrograms(b *testing.B) {
	for _, dtype := range []tensor.Dtype{G.Float32, G.Float64} {
		for _, c := range programs {
			for _, machine := range []string{"tape", "fused"} {
				b.Run(fmt.Sprint(dtype, "/", c.name, "/", machine), func(b *testing.B) {
					p := newProgram(b, dtype, c.build)
					vm := machines[machine](p)
					defer vm.Close()
					p.run(b, vm)
					for p.run(b, vm); b.Loop(); {
						p.run(b, vm)
					}
				})
			}
		}
	}
}

// BenchmarkCompile shows that the time for each node stays level as graphs grow.
func BenchmarkCompile(b *testing.B) {
	for _, steps := range []int{10, 100, 300} {
		b.Run(fmt.Sprint(steps, "-steps"), func(b *testing.B) {
			p := newProgram(b, G.Float32, func(p *program) *G.Node { return p.characters(steps) })
			for b.Loop() {
				machines["fused"](p)
			}
			nodes := float64(len(p.g.AllNodes()))
			b.ReportMetric(nodes, "nodes")
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/nodes, "ns/node")
		})
	}
}

func BenchmarkOneRow(b *testing.B) {
	p := blank(G.Float64)
	h := p.data(1, 2)
	for range 2 {
		h = G.Must(G.Tanh(p.dense(h, 32)))
	}
	e := must1(fused.NewEvaluator(G.Nodes{p.dense(h, 3)}))
	for b.Loop() {
		must1(e.Run())
	}
}
