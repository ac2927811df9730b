package nn_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/nn"
)

func halfDropped(s *graph.Scope, x *G.Node) *G.Node { return nn.Dropout(s, x, 0.5) }

func TestDropout(t *testing.T) {
	const rows, cols, share = 200, 50, 0.2
	c := testCase{shape: []int{cols}, targets: cols, layer: func(s *graph.Scope, x *G.Node) *G.Node { return nn.Dropout(s, x, share) }}
	d := c.data(rows)
	x := d.X.Float64s()
	factors := func(g *graph.Graph) []float64 { return floats.DivTo(make([]float64, len(x)), predict(t, g), x) }

	g := build(t, c.model(), d)
	first := factors(g)
	dropped := floats.Count(func(f float64) bool { return f == 0 }, first)
	kept := floats.Count(func(f float64) bool { return math.Abs(f-1/(1-share)) < 1e-12 }, first)
	if deviation := math.Sqrt(rows * cols * share * (1 - share)); dropped+kept != len(x) || math.Abs(float64(dropped)-share*rows*cols) > 4*deviation {
		t.Errorf("of %d numbers %d were dropped, and %d scaled up", len(x), dropped, kept)
	}
	compare(t, "a second run", factors(g), first, 0)
	if g.Advance(); slices.Equal(factors(g), first) {
		t.Error("the next step has the same mask")
	}
	d.Float32 = true
	compare(t, "the same seed in float32", factors(build(t, c.model(), d)), first, 1e-6)
	if d.Float32, d.Seed = false, 1; slices.Equal(factors(build(t, c.model(), d)), first) {
		t.Error("another seed has the same mask")
	}
	d.Training = false
	compare(t, "when predicting", predict(t, build(t, c.model(), d)), x, 0)
	if !g.HasTrainingMode || !g.Network || !g.RowWise {
		t.Errorf("the structure is %+v", g.Structure)
	}
}

func TestBatchNormLearnsTheStatistics(t *testing.T) {
	c := testCase{shape: []int{1}, targets: 1, layer: named(nn.BatchNorm)}
	d := c.data(4)
	copy(d.X.Float64s(), []float64{7, 9, 11, 13})
	g := build(t, c.model(), d)
	for range 300 {
		_, err := g.Backward()
		check(t, err)
		g.Advance()
	}
	compare(t, "the mean and the variance", g.State(), []float64{10, 20.0 / 3}, 1e-10)
	if g.RowWise || g.PredictsByRow() {
		t.Error("the rows of a batch were taken to be apart")
	}
	if err := g.SetState(nil); err == nil {
		t.Error("a state of the wrong size was accepted")
	}

	alone := build(t, c.model(), c.data(1)) // as the last batch of an epoch may be
	check(t, alone.SetState([]float64{math.Sin(1) - 4, 4}))
	compare(t, "a batch of one", predict(t, alone), []float64{2}, 1e-5)
}

func TestATieInPoolingCountsOnce(t *testing.T) {
	flat := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		pooled := nn.MaxPool(nn.Image(G.Must(G.Add(s.X, s.Bias("b"))), 1, 2, 2), 2)
		return pooled, G.Must(G.Sum(nn.Flatten(pooled)))
	}}
	g := build(t, flat, graph.Data{X: tensor.Ones(tensor.Float64, 3, 4)})
	_, err := g.Backward()
	check(t, err)
	compare(t, "the gradient", g.Gradient, []float64{3}, 0)
}

func TestHugeLogitsGiveAFiniteLoss(t *testing.T) {
	c := testCase{shape: []int{2}, targets: 1, layer: same, loss: nn.CrossEntropy}
	for _, narrow := range []bool{false, true} {
		d := c.data(2)
		d.Float32 = narrow
		copy(d.X.Float64s(), []float64{1e4, -1e4, -1e4, 1e4})
		copy(d.Y.Float64s(), []float64{0, 0})
		g := build(t, c.model(), d)
		loss, err := g.Backward()
		check(t, err)
		compare(t, "the gradient and the loss", append(gradient(t, g), loss), []float64{5e3, 5e3, 1e4}, 1e-6)
	}
}

func TestOpsThatMixRowsAreSeenTo(t *testing.T) {
	const rows = 4
	for name, mix := range map[string]layer{
		"reshape across rows": plain(func(x *G.Node) *G.Node { return nn.Reshape(nn.Softmax(nn.Reshape(x, 2, -1)), rows, -1) }),
		"softmax down rows": plain(func(x *G.Node) *G.Node {
			return G.Must(G.Transpose(nn.Softmax(G.Must(G.Transpose(x)))))
		}),
		"rows rotated": plain(func(x *G.Node) *G.Node { return nn.Concat(0, nn.Slice(x, 0, 1, rows), nn.Slice(x, 0, 0, 1)) }),
		"rows as a table": func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.Gather(x, s.Input("order", []float64{3, 2, 1, 0}, rows))
		},
		"rows as a sequence": func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.Reshape(nn.Attention(s, "a", nn.Reshape(x, 1, rows, -1), 1), rows, -1)
		},
		"rows as steps": func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.Reshape(nn.LSTM(s, "a", nn.Reshape(x, 1, rows, -1), 4), rows, -1)
		},
		"rows as one picture": func(s *graph.Scope, x *G.Node) *G.Node {
			return nn.Reshape(nn.Conv(s, "a", nn.Reshape(x, 1, rows, -1, 1), 1, 3), rows, -1)
		},
	} {
		c := testCase{shape: []int{4}, targets: 4, layer: mix}
		if g := build(t, c.model(), c.data(rows)); g.RowWise || g.PredictsByRow() {
			t.Errorf("%s: RowWise is %v and PredictsByRow %v", name, g.RowWise, g.PredictsByRow())
		}
	}
}

func TestStructure(t *testing.T) {
	for name, want := range map[string]graph.Structure{
		"Dense":     {Form: graph.Table, Outputs: []int{3}},
		"Conv":      {Form: graph.Grid, Outputs: []int{4, 5, 3}, Network: true},
		"LSTM":      {Form: graph.Grid, Outputs: []int{4, 3}, Network: true},
		"Embedding": {Form: graph.Raw, Outputs: []int{4, 2}, Network: true},
	} {
		c := cases()[slices.IndexFunc(cases(), func(c testCase) bool { return c.name == name })]
		m := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			x := nn.Reshape(s.X, append([]int{-1}, c.shape...)...)
			if len(c.shape) == 3 {
				x = nn.Image(s.X, 2, 4, 5)
			}
			h := c.layer(s, x)
			if want.Network {
				h = nn.Dense(s, "out", h, want.Outputs[len(want.Outputs)-1])
			}
			return nn.MSE(s, h)
		}}
		if g := build(t, m, c.data(2)); g.Form != want.Form || !slices.Equal(g.Outputs, want.Outputs) || g.Network != want.Network || g.HasTrainingMode || !g.Supervised {
			t.Errorf("%s: the structure is %+v", name, g.Structure)
		}
	}
}

func TestBadIDsAreRefused(t *testing.T) {
	for _, c := range cases() {
		for _, id := range []float64{-1, idCount, 0.5, math.NaN()} {
			d := c.data(3)
			switch c.name {
			case "Embedding":
				d.X.Float64s()[5] = id
			case "CrossEntropy":
				d.Y.Float64s()[1] = id
			default:
				continue
			}
			if _, err := c.graph(t, d).Backward(); err == nil || !strings.Contains(err.Error(), "whole number from 0 to 4") {
				t.Errorf("%s of %v gave the error %v", c.name, id, err)
			}
		}
	}
}

func TestBadShapesAreExplained(t *testing.T) {
	image := func(s *graph.Scope) *G.Node { return nn.Image(s.X, 1, 2, 3) }
	sequence := func(s *graph.Scope) *G.Node { return nn.Reshape(s.X, -1, 2, 3) }
	attend := func(s *graph.Scope, o nn.AttentionOptions) { nn.AttentionWith(s, "a", sequence(s), o) }
	for want, mistake := range map[string]func(s *graph.Scope){
		`nn.Image: its input has shape (4, 6), and 1×2×2 pixels take 4`:       func(s *graph.Scope) { nn.Image(s.X, 1, 2, 2) },
		`nn.Conv "a": its input has shape (4, 6), not N×H×W×C`:                func(s *graph.Scope) { nn.Conv(s, "a", s.X, 2, 3) },
		`nn.Conv "a": a filter of 2×2 has no centre`:                          func(s *graph.Scope) { nn.Conv(s, "a", image(s), 2, 2) },
		`nn.Conv "a": the number of channels is 0`:                            func(s *graph.Scope) { nn.Conv(s, "a", image(s), 0, 3) },
		`nn.Conv "a": the window is {Size:2 Stride:0 Pad:2 `:                  func(s *graph.Scope) { nn.ConvWindow(s, "a", image(s), 1, nn.Window{Size: 2, Pad: 2}) },
		`nn.MaxPool: a window of 3×3 does not fit images of 2×3`:              func(s *graph.Scope) { nn.MaxPool(image(s), 3) },
		`nn.MeanPool: the size of the window is 0`:                            func(s *graph.Scope) { nn.MeanPool(image(s), 0) },
		`nn.Dense "a": its input has shape (4), and needs an axis`:            func(s *graph.Scope) { nn.Dense(s, "a", s.Y, 2) },
		`nn.Dense "a": its input has shape (4, 6): give it one`:               func(s *graph.Scope) { nn.SharedDense(s, "a", 5, 2)(s.X) },
		`the name "a.W" is empty or taken`:                                    func(s *graph.Scope) { nn.Dense(s, "a", nn.Dense(s, "a", s.X, 6), 6) },
		`nn.LSTM "a": its input has shape (4, 6), not N×T×D`:                  func(s *graph.Scope) { nn.LSTM(s, "a", s.X, 2) },
		`nn.Attention "a": 2 heads cannot share 3 features`:                   func(s *graph.Scope) { nn.Attention(s, "a", sequence(s), 2) },
		`nn.Attention "a": each head has 3 features`:                          func(s *graph.Scope) { attend(s, nn.AttentionOptions{Heads: 1, Rotary: true}) },
		`nn.Attention "a": its input has shape (4, 2, 3) and Keep (4, 6)`:     func(s *graph.Scope) { attend(s, nn.AttentionOptions{Heads: 1, Keep: s.X}) },
		`nn.Rotary: its input has shape (4, 2, 3)`:                            func(s *graph.Scope) { nn.Rotary(sequence(s)) },
		`nn.Unembed "a": there is no embedding`:                               func(s *graph.Scope) { nn.Unembed(s, "a", s.X) },
		`nn.Unembed "a": its input has shape (4, 6) and the embedding (3, 2)`: func(s *graph.Scope) { nn.Embedding(s, "a", s.X, 3, 2); nn.Unembed(s, "a", s.X) },
		`nn.Conv "a": 2 groups cannot share 1 and 2 channels`:                 func(s *graph.Scope) { nn.ConvWindow(s, "a", image(s), 2, nn.Window{Size: 1, Groups: 2}) },
		`make its OutputPad from 0 to 0`:                                      func(s *graph.Scope) { nn.ConvTranspose(s, "a", image(s), 2, nn.Window{Size: 1, OutputPad: 1}) },
		`nn.LayerNorm "a": epsilon is -1`:                                     func(s *graph.Scope) { nn.LayerNormWith(s, "a", s.X, nn.NormOptions{Epsilon: -1}) },
		`nn.Gaussian: the length of an axis is -1`:                            func(s *graph.Scope) { nn.Gaussian(s, -1, 2) },
		`nn.GaussianNoise: the standard deviation is -1`:                      func(s *graph.Scope) { nn.GaussianNoise(s, s.X, -1) },
		`nn.SoftCrossEntropy: its input has shape (4, 6) and the targets (4)`: func(s *graph.Scope) { nn.SoftCrossEntropy(s, s.X) },
		`nn.Step: sequences of 2 steps have no step 2`:                        func(s *graph.Scope) { nn.Step(sequence(s), 2) },
		`nn.Dropout: the share to drop is 1`:                                  func(s *graph.Scope) { nn.Dropout(s, s.X, 1) },
		`array.Reshape: the 24 elements of the shape (4, 6) do not fill`:      func(s *graph.Scope) { nn.Reshape(s.X, -1, 5) },
		`nn.Slice: the shape (4, 6) has no part 2:7`:                          func(s *graph.Scope) { nn.Slice(s.X, 1, 2, 7) },
		`array.Concat: cannot join the shapes (4, 6) and (4, 2, 3)`:           func(s *graph.Scope) { nn.Concat(1, s.X, sequence(s)) },
		`nn.Add: cannot add the shapes (4, 6) and (4)`:                        func(s *graph.Scope) { nn.Add(s.X, s.Y) },
		`nn.MSE: its input has shape (4, 6) and the targets (4)`:              func(s *graph.Scope) { nn.MSE(s, s.X) },
		`nn.CrossEntropy: there are 6 logits for 3 classes`:                   func(s *graph.Scope) { nn.CrossEntropy(s, s.X) },
		`nn.CrossEntropy: the logits have shape (4, 2, 3) and the targets (4`: func(s *graph.Scope) { nn.CrossEntropy(s, sequence(s)) },
	} {
		d := testCase{shape: []int{6}, targets: 1}.data(4)
		d.Classes = []string{"a", "b", "c"}
		_, err := graph.New(graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			mistake(s)
			return nil, nil
		}}, d)
		if err == nil || !strings.HasPrefix(err.Error(), "nn_test.go:") || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want the line and %s", err, want)
		}
	}
}

// BenchmarkBuild times building and differentiating an LSTM of more and more steps.
func BenchmarkBuild(b *testing.B) {
	for _, steps := range []int{32, 128, 512} {
		b.Run(strconv.Itoa(steps), func(b *testing.B) {
			c := testCase{shape: []int{steps, 2}, targets: 3 * steps, layer: sized(nn.LSTM, 3)}
			for b.Loop() {
				g := build(b, c.model(), c.data(2))
				_, err := g.Derivatives()
				check(b, err)
				b.ReportMetric(float64(len(g.Loss.Graph().AllNodes())), "nodes")
			}
		})
	}
}

// BenchmarkAdvance times the drawing of a mask for 200,000 numbers.
func BenchmarkAdvance(b *testing.B) {
	c := testCase{shape: []int{2000}, targets: 2000, layer: halfDropped}
	d := c.data(100)
	d.Float32 = true
	g := build(b, c.model(), d)
	for b.Loop() {
		g.Advance()
	}
}

// The sums of this Hessian's product have terms of very different sizes, which the machine
// puts into different passes.
func TestHessianOfAttentionOverAnLSTM(t *testing.T) {
	c := testCase{shape: []int{2, 2}, targets: 1, layer: func(s *graph.Scope, x *G.Node) *G.Node {
		return nn.Dense(s, "out", nn.Flatten(nn.Attention(s, "attend", nn.LSTM(s, "lstm", x, 2), 1)), 1)
	}}
	for _, rows := range []int{1, 2, 33} {
		const step = 1e-6
		g := build(t, c.model(), c.data(rows))
		start, direction, product := slices.Clone(g.Weights), make([]float64, g.Size()), make([]float64, g.Size())
		for i := range direction {
			direction[i] = math.Sin(float64(5 * i))
		}
		check(t, g.HessianTimes(product, direction))
		want := make([]float64, g.Size())
		for _, side := range []float64{1, -1} {
			floats.AddScaledTo(g.Weights, start, side*step, direction)
			_, err := g.Backward()
			check(t, err)
			floats.AddScaled(want, side/(2*step), g.Gradient)
		}
		compare(t, "the product", product, want, 1e-7)
	}
}
