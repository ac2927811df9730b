package optim_test

import (
	"encoding/json"
	"os"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/optim"
)

// pairs is the model of testdata/pytorch.py. It uses its table twice, and has a scalar.
func pairs(s *graph.Scope, in ...*G.Node) G.Nodes {
	table := s.Param("table", 9, 2)
	product := array.Mul(nn.Gather(table, in[0]), nn.Gather(table, in[1]))
	h := array.Tanh(array.Add(array.MatMul(product, s.Param("W", 2, 3)), s.Bias("b", 3)))
	return G.Nodes{array.Mean(array.Square(array.Sub(array.Mul(h, s.Gain("gain")), in[2])))}
}

func TestEachOptimiserTakesPyTorchsSteps(t *testing.T) {
	var reference struct {
		Start         map[string][]float64
		First, Second [][]int
		Targets       [][]float64
		Runs          map[string]struct {
			Losses  []float64
			Weights map[string][]float64
		}
	}
	must(t, json.Unmarshal(ok(os.ReadFile("testdata/pytorch.json")), &reference))

	type all = []optim.Optimizer
	at := optim.Constant
	onTable := func(o optim.Optimizer) all {
		return all{optim.Sparse(optim.Only(o, "table")), optim.SGD{Rate: at(0.1)}}
	}
	cases := map[string]all{
		"SGD":                   {optim.SGD{}},
		"SGD with momentum":     {optim.SGD{Rate: at(0.1), Momentum: 0.9}},
		"SGD with Nesterov":     {optim.SGD{Rate: at(0.1), Momentum: 0.8, Nesterov: true}},
		"SGD with decay":        {optim.SGD{Rate: at(0.1), Momentum: 0.5, Decay: 0.2}},
		"Adam":                  {optim.Adam{}},
		"Adam with decay":       {optim.Adam{Rate: at(0.05), Beta1: 0.8, Beta2: 0.95, Epsilon: 1e-3, Decay: 0.2}},
		"Adam without momentum": {optim.Adam{Rate: at(0.05), Beta1: optim.None}},
		"AdamW":                 {optim.AdamW{}},
		"AdamW sparing biases":  {optim.Where(optim.AdamW{Rate: at(0.05), Decay: 0.3}, optim.IsWeight), optim.AdamW{Rate: at(0.05), Decay: optim.None}},
		"RMSProp":               {optim.RMSProp{}},
		"RMSProp with momentum": {optim.RMSProp{Rate: at(0.02), Alpha: 0.9, Epsilon: 1e-3, Momentum: 0.7, Decay: 0.1}},
		"Adadelta":              {optim.Adadelta{}},
		"Adadelta with decay":   {optim.Adadelta{Rate: at(2), Rho: 0.8, Epsilon: 1e-3, Decay: 0.1}},
		"sparse Adam":           onTable(optim.Adam{Rate: at(0.05), Epsilon: 1e-3}),
		"sparse SGD":            onTable(optim.SGD{Rate: at(0.3)}),
		"sparse SGD clipped":    onTable(optim.SGD{Rate: at(0.3)}),
		"cosine":                {optim.AdamW{Rate: optim.Cosine(0.1, 0.01, 12)}},
		"step decay":            {optim.SGD{Rate: optim.StepDecay(0.2, 0.5, 5), Momentum: 0.9}},
		"warm-up":               {optim.Adam{Rate: optim.WarmUp(3, optim.Cosine(0.1, 0.01, 6))}},
		"clipped":               {optim.SGD{Rate: at(0.3), Momentum: 0.9, Decay: 0.1}},
	}
	clips := map[string]float64{"clipped": 0.5, "sparse SGD clipped": 0.5}
	for name, want := range reference.Runs {
		for dtype, tolerance := range map[tensor.Dtype]float64{graph.Float64: 1e-12, graph.Float32: 1e-5} {
			t.Run(name+"/"+dtype.String(), func(t *testing.T) {
				params := graph.NewParams(dtype, 1)
				f := graph.Compile(params, pairs)
				must(t, f.Declare([]int{4}, []int{4}, []int{4, 3}))
				for _, w := range params.Tensors() {
					w.Fill(func(i int) float64 { return reference.Start[w.Name][i] })
				}
				loop := optim.NewLoop(f, cases[name]...)
				loop.Clip = clips[name]
				var losses []float64
				for i, targets := range reference.Targets {
					losses = append(losses, ok(loop.Step(t.Context(), dense(reference.First[i], 4), dense(reference.Second[i], 4), dense(targets, 4, 3))))
				}
				near(t, "the losses", tolerance, losses, want.Losses)
				near(t, "the weights", tolerance, numbersOf(params), want.Weights)
			})
		}
	}
	if len(reference.Runs) != len(cases) {
		t.Errorf("there are %d cases, and PyTorch has run %d", len(cases), len(reference.Runs))
	}
}

func TestASolverTakesTheStepsThatItTakesAlone(t *testing.T) {
	for name, solver := range map[string]func(rate float64) G.Solver{
		"Vanilla":  func(rate float64) G.Solver { return G.NewVanillaSolver(G.WithLearnRate(rate)) },
		"Momentum": func(rate float64) G.Solver { return G.NewMomentum(G.WithLearnRate(rate)) },
		"Adam":     func(rate float64) G.Solver { return G.NewAdamSolver(G.WithLearnRate(rate)) },
	} {
		t.Run(name, func(t *testing.T) {
			// On its own the solver gets one vector, since gorgonia's are wrong for scalars.
			g := G.NewGraph()
			w, x := G.NewVector(g, G.Float64, G.WithName("w"), G.WithShape(3), G.WithInit(G.Ones())), G.NewVector(g, G.Float64, G.WithName("x"), G.WithShape(3))
			ok(G.Grad(G.Must(G.Mul(G.Must(G.Sum(G.Must(G.Square(G.Must(G.Sub(w, x)))))), G.NewConstant(0.5))), w))
			vm, alone := G.NewTapeMachine(g, G.BindDualValues(w)), solver(0.1)
			defer vm.Close()

			params := graph.NewParams(graph.Float64, 1)
			o := optim.Solver{New: solver, Rate: optim.Constant(0.1)}
			vector, scalar := optim.NewLoop(bowl(params, "vector"), o), optim.NewLoop(bowl(params, "scalar"), &o)
			for step := range 6 {
				in := wavy(float64(step), 3)
				ok(vector.Step(t.Context(), in))
				ok(scalar.Step(t.Context(), tensor.New(tensor.FromScalar(in.Float64s()[0]))))
				must(t, G.Let(x, in))
				must(t, vm.RunAll())
				must(t, alone.Step([]G.ValueGrad{w}))
				vm.Reset()
				want := w.Value().Data().([]float64)
				near(t, "the weights", 1e-14, numbersOf(params), map[string][]float64{"vector": want, "scalar": want[:1]})
			}
		})
	}
}
