package nn_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/nn"
)

func TestLayersWorkInAFunction(t *testing.T) {
	for _, c := range cases() {
		t.Run(c.name, func(t *testing.T) {
			c.predicting = true
			d := c.data(referenceRows)
			g := c.graph(t, d)
			f := graph.Compile(graph.NewParams(graph.Float64, 0), func(s *graph.Scope, in ...*G.Node) G.Nodes {
				s.X, s.Y = in[0], in[1]
				_, loss := c.model().Build(s)
				return G.Nodes{loss}
			})
			check(t, f.Declare(d.X.Shape(), d.Y.Shape()))
			for _, p := range f.Params().Tensors() {
				numbers := tensors.Float64s(g.Loss.Graph().ByName(p.Name)[0].Value())
				p.Fill(func(i int) float64 { return numbers[i] })
			}
			want, err := g.Backward()
			check(t, err)
			compare(t, "the loss", call(t, f, d.X, d.Y), []float64{want}, 1e-12)
		})
	}
}

func TestALossNeedsTargets(t *testing.T) {
	for _, loss := range []lossOf{nn.MSE, nn.MAE, nn.CrossEntropy, nn.SoftCrossEntropy, nn.BinaryCrossEntropy, ignoring(0)} {
		f := compile(graph.Float32, func(s *graph.Scope, x *G.Node) *G.Node {
			prediction, _ := loss(s, x)
			return prediction
		})
		wantError(t, f.Declare([]int{2, 3}), "assign them to s.Y")
	}
}

func TestPositionsServeEveryLength(t *testing.T) {
	f := compile(graph.Float64, sized(nn.PositionsUpTo, 3))
	whole := call(t, f, tensor.Ones(tensor.Float64, 1, 3, 2))
	compare(t, "the first step", call(t, f, tensor.Ones(tensor.Float64, 1, 1, 2)), whole[:2], 0)
	wantError(t, f.Declare([]int{1, 4, 2}), `nn.PositionsUpTo "layer": the sequences have 4 steps`)
}

func TestNothingButPaddingGivesZeros(t *testing.T) {
	for _, c := range []testCase{
		{shape: []int{2, 3}, targets: 2, layer: same, loss: ignoring(0)},
		{shape: []int{2, 4}, targets: 8, layer: func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.AttentionWith(s, "a", x, nn.AttentionOptions{Heads: 2, Causal: true, NoBias: true, Keep: array.Full(x, 0, 3, 2)})
		}},
	} {
		for _, narrow := range []bool{false, true} {
			d := c.data(3)
			d.Float32 = narrow
			d.Y.Zero()
			g := c.graph(t, d)
			loss, err := g.Backward()
			check(t, err)
			compare(t, "the gradient and the loss", append(gradient(t, g), loss), make([]float64, g.Size()+1), 0)
		}
	}
}

func TestGaussianIsNormal(t *testing.T) {
	const n = 1 << 21
	for _, dtype := range []tensor.Dtype{graph.Float32, graph.Float64} {
		f := compile(dtype, func(s *graph.Scope, _ *G.Node) *G.Node { return nn.Gaussian(s, n) })
		z := call(t, f, matrix(nil, 0, 1, 1))
		near := func(what string, got, want, variance float64) {
			if !(math.Abs(got-want) < 4*math.Sqrt(variance/n)) {
				t.Errorf("%v: %s is %v, want %v", dtype, what, got, want)
			}
		}
		near("the mean", stat.Mean(z, nil), 0, 1)
		near("the variance", stat.Variance(z, nil), 1, 2)
		near("the skewness", stat.Skew(z, nil), 0, 6)
		near("the excess kurtosis", stat.ExKurtosis(z, nil), 0, 24)
		near("the correlation of neighbours", stat.Correlation(z[1:], z[:n-1], nil), 0, 1)
		near("the correlation with the next run", stat.Correlation(z, call(t, f, matrix(nil, 0, 1, 1)), nil), 0, 1)
		for _, bound := range []float64{0.01, 1, 2, 3, 4} {
			beyond, want := floats.Count(func(x float64) bool { return math.Abs(x) > bound }, z), math.Erfc(bound/math.Sqrt2)
			near("the share in the tails", float64(beyond)/n, want, want*(1-want))
		}
	}
}

func TestGaussianAtTheEndsOfItsNoise(t *testing.T) {
	const least = 0.5 / (1 << 16)
	c := testCase{shape: []int{2}, targets: 2, layer: func(s *graph.Scope, x *G.Node) *G.Node { return array.Add(x, nn.Gaussian(s, 1, 2)) }}
	for _, narrow := range []bool{false, true} {
		d := c.data(1)
		d.Float32 = narrow
		d.X.Zero()
		g := c.graph(t, d)
		for _, name := range []string{"noise 1", "noise 2", "noise 3"} {
			tensors.Assign(g.Loss.Graph().ByName(name)[0].Value(), []float64{least, 1 - least})
		}
		compare(t, "the largest and the smallest", predict(t, g), []float64{math.Sqrt(66 * math.Ln2), 0}, 1e-4)
	}
}

func TestGaussianNoiseIsForTraining(t *testing.T) {
	f := compile(graph.Float64, func(s *graph.Scope, x *G.Node) *G.Node { return nn.GaussianNoise(s, x, 3) })
	x := matrix(nil, 1, 100, 100)
	compare(t, "when predicting", call(t, f, x), x.Float64s(), 0)
	noise := call(t, f.Training(), x)
	floats.Sub(noise, x.Float64s())
	compare(t, "the standard deviation", []float64{stat.StdDev(noise, nil)}, []float64{3}, 0.03)
}
