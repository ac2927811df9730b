package nn_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/nn"
)

const referenceRows = 3

type reference struct{ Prediction, Loss, Gradient, HessianTimes, State []float64 }

// eachCase runs a test on every case in both types.
func eachCase(t *testing.T, test func(t *testing.T, g *graph.Graph, want reference, tolerance float64)) {
	text, err := os.ReadFile("testdata/pytorch.json")
	check(t, err)
	var references map[string]reference
	check(t, json.Unmarshal(text, &references))
	for _, c := range cases() {
		d := c.data(referenceRows)
		t.Run(c.name+"/float64", func(t *testing.T) { test(t, c.graph(t, d), references[c.name], 1e-10) })
		d.Float32 = true
		t.Run(c.name+"/float32", func(t *testing.T) { test(t, c.graph(t, d), references[c.name], 1e-4) })
	}
}

func compare(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func gradient(t *testing.T, g *graph.Graph) (all []float64) {
	for _, p := range g.Params {
		part, err := p.Grad()
		check(t, err)
		all = append(all, tensors.Float64s(part)...)
	}
	return all
}

func predict(t *testing.T, g *graph.Graph) []float64 {
	t.Helper()
	prediction, err := g.Eval(g.Prediction)
	check(t, err)
	return prediction
}

func TestLayersAgreeWithPyTorch(t *testing.T) {
	eachCase(t, func(t *testing.T, g *graph.Graph, want reference, tolerance float64) {
		compare(t, "the prediction", predict(t, g), want.Prediction, tolerance)
		loss, err := g.Backward()
		check(t, err)
		compare(t, "the loss", []float64{loss}, want.Loss, tolerance)
		compare(t, "the gradient", gradient(t, g), want.Gradient, tolerance)
		product := scattered(g.Size(), 4)
		check(t, g.HessianTimes(product, product))
		compare(t, "the Hessian times a vector", product, want.HessianTimes, 10*tolerance)
		g.Advance()
		compare(t, "the state", g.State(), want.State, tolerance)
	})
}

func runOnTape(t *testing.T, g *graph.Graph) (prediction, loss G.Value) {
	_, err := g.Derivatives()
	check(t, err)
	G.Read(g.Prediction, &prediction)
	G.Read(g.Loss, &loss)
	machine := G.NewTapeMachine(g.Loss.Graph(), G.BindDualValues(g.Params...))
	defer machine.Close()
	check(t, machine.RunAll())
	return prediction, loss
}

func TestLayersRunOnTheTapeMachine(t *testing.T) {
	eachCase(t, func(t *testing.T, g *graph.Graph, want reference, tolerance float64) {
		prediction, loss := runOnTape(t, g)
		compare(t, "the prediction", tensors.Float64s(prediction), want.Prediction, tolerance)
		compare(t, "the loss", tensors.Float64s(loss), want.Loss, tolerance)
		compare(t, "the gradient", gradient(t, g), want.Gradient, tolerance)
	})
}

func TestLayersNeedNoFallback(t *testing.T) {
	for _, c := range append(cases(), noisyCases()...) {
		for _, narrow := range []bool{false, true} {
			d := c.data(referenceRows)
			d.Float32 = narrow
			g := c.graph(t, d)
			_, err := g.Derivatives()
			check(t, err)
			G.Read(g.Prediction, new(G.Value))
			machine, err := fused.New(g.Loss, g.Params)
			check(t, err)
			if slow := machine.Fallbacks(); len(slow) > 0 {
				t.Errorf("%s: there is no kernel for %v", c.name, slow[0].Op())
			}
			check(t, machine.Close())
		}
	}
}

// noisyCases have no twins, since their noise is their own.
func noisyCases() []testCase {
	return []testCase{
		{name: "Dropout", shape: []int{2, 3}, targets: 6, layer: halfDropped},
		{name: "GaussianNoise", shape: []int{2, 3}, targets: 6, layer: func(s *graph.Scope, x *G.Node) *G.Node { return nn.GaussianNoise(s, x, 0.5) }},
	}
}

func TestLayersAgreeWithDifferences(t *testing.T) {
	for _, c := range append(cases(), noisyCases()...) {
		t.Run(c.name, func(t *testing.T) {
			d := c.data(7)
			d.Float32 = true // which the checks must overrule
			gradcheck.TestOn(t, c.model(), d)
			check(t, gradcheck.Verify(t.Context(), c.graph(t, d), 1))
		})
	}
}

// Each count of rows is the length of some other axis too.
func TestLayersAreSeenToKeepRowsApart(t *testing.T) {
	for _, c := range cases() {
		t.Run(c.name, func(t *testing.T) {
			c.predicting = true
			whole := predict(t, c.graph(t, c.data(6)))
			for rows := 1; rows <= 6; rows++ {
				g := c.graph(t, c.data(rows))
				if g.RowWise == c.pools || !g.PredictsByRow() {
					t.Fatalf("on %d rows RowWise is %v and PredictsByRow %v", rows, g.RowWise, g.PredictsByRow())
				}
				compare(t, "the first predictions", predict(t, g), whole[:rows*len(whole)/6], 1e-12)
			}
		})
	}
}

func TestARowOfWeightTwoCountsTwice(t *testing.T) {
	for _, c := range cases() {
		t.Run(c.name, func(t *testing.T) {
			if c.pools {
				t.Skip("its rows can have no weights")
			}
			c.predicting = true
			weighted, repeated := c.data(2), c.data(3)
			weighted.Weights = []float64{2.0 / 3, 4.0 / 3} // whose mean is 1
			for _, numbers := range [][]float64{repeated.X.Float64s(), repeated.Y.Float64s()} {
				rows := slices.Collect(slices.Chunk(numbers, len(numbers)/3))
				copy(rows[2], rows[1])
			}
			results := func(d graph.Data) []float64 {
				g := c.graph(t, d)
				loss, err := g.Backward()
				check(t, err)
				return append(gradient(t, g), loss)
			}
			compare(t, "the gradient and the loss", results(weighted), results(repeated), 1e-12)
		})
	}
}

// gorgonia takes an axis of length 1 for none in many places.
func TestLayersTakeAxesOfAnyLength(t *testing.T) {
	sequences := func(s *graph.Scope, x *G.Node) *G.Node {
		size := x.Shape()[2]
		h := nn.Positions(s, "positions", nn.LSTM(s, "lstm", x, size))
		h = nn.Add(nn.CausalAttention(s, "causal", h, size), nn.Attention(s, "full", nn.LayerNorm(s, "norm", h), 1))
		keep := array.Greater(array.Select(nn.Reshape(s.X, x.Shape()...), 2, 0), 0)
		h = nn.AttentionWith(s, "padded", nn.GRU(s, "gru", h, 2), nn.AttentionOptions{Heads: 1, Rotary: true, Keep: keep})
		h = nn.PositionsUpTo(s, "some", nn.Linear(s, "back", nn.RMSNorm(s, "rms", h), size), 3)
		return nn.Dense(s, "out", nn.Step(nn.Add(h, x), 0), 1)
	}
	images := func(s *graph.Scope, x *G.Node) *G.Node {
		h := nn.BatchNorm(s, "norm", nn.Conv(s, "conv", x, x.Shape()[3], 3))
		h = nn.ConvTranspose(s, "up", h, x.Shape()[3], nn.Window{Size: 3, Pad: 1, Groups: x.Shape()[3]})
		h = nn.Add(nn.MaxPool(h, x.Shape()[1]), nn.MeanPool(nn.Dropout(s, x, 0.3), x.Shape()[1]))
		return nn.Dense(s, "out", nn.Flatten(h), 1)
	}
	for lengths := range 8 {
		rows, side, features := 1+lengths&1, 1+lengths&2, 1+lengths>>2
		for _, c := range []testCase{
			{name: "sequences", shape: []int{side, features}, targets: 1, layer: sequences},
			{name: "images", shape: []int{features, side, side}, targets: 1, layer: images},
		} {
			t.Run(fmt.Sprint(c.name, rows, c.shape), func(t *testing.T) {
				gradcheck.TestOn(t, c.model(), c.data(rows))
				g, taped := c.graph(t, c.data(rows)), c.graph(t, c.data(rows))
				_, err := g.Backward()
				check(t, err)
				runOnTape(t, taped)
				compare(t, "the gradient on the tape machine", gradient(t, taped), g.Gradient, 1e-9)
				check(t, g.HessianTimes(g.Gradient, g.Weights))
				if c.predicting = true; !c.graph(t, c.data(rows)).PredictsByRow() {
					t.Error("the rows are not seen to be apart")
				}
			})
		}
	}
}
