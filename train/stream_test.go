package train_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// streamed passes set through a stream in batches of a size, on two workers in turn.
func streamed(t *testing.T, p *train.Predictor, set *datasets.Set, size int) (values []float64, s *train.Stream) {
	s = ok(p.Stream(t.Context()))
	workers := []*train.Worker{s.Worker(), s.Worker()}
	x, y, d := set.X.Float64s(), set.Y.Float64s(), set.Cols()
	for lo := 0; lo < len(y); lo += size {
		hi, w := min(lo+size, len(y)), workers[lo/size%2]
		batch := ok(datasets.New(x[lo*d:hi*d], y[lo:hi]))
		batch.Schema = p.Schema()
		values = append(values, ok(w.Predict(batch)).Values...)
		w.Tally()
	}
	return values, s
}

func TestAStreamAgreesWithTheWholeSet(t *testing.T) {
	for _, m := range []graph.Model{
		graph.Linear(), penalised(graph.Huber(0.3), 0.1), graph.Logistic(), graph.Softmax(), graph.MLP(graph.ReLU, 5, 8),
		typed("sum((X @ w - y)**2) + 3 * w @ w"),
		typed("mean(abs(X @ w - y)) + sum(abs(w)) + 2"),
		typed("sum((X @ w - y)**2 / N)"),
		// These do not add up over blocks.
		typed("sqrt(mean((X @ w - y)**2))"),
		typed("mean((X @ w - y)**2) + w @ w / N"),
		typed("sum((X @ w - y)**2) / (N - 1)"),
		typed("mean((X @ w - y)**2) + mean(y)"),
		typed("mean((X @ w - y + mean(y))**2)"),
		typed("mean((X @ w - y)**2) + sum(abs(X @ w - y))"),
	} {
		for _, noIntercept := range []bool{false, true} {
			p := ok(train.Fit(t.Context(), m, noisy(1, 60, 3, twoClasses), nil, train.Settings{Steps: 5, NoIntercept: noIntercept})).Predictor
			set := noisy(2, 300, 3, twoClasses)
			var labelled []int
			for i := range set.Rows() {
				if i%7 == 0 {
					set.Y.Float64s()[i] = math.NaN()
				} else {
					labelled = append(labelled, i)
				}
			}
			want := ok(p.Score(set.Take(labelled)))
			for _, size := range []int{1, 37, 300} {
				values, stream := streamed(t, p, set, size)
				got, what := ok(stream.Score()), fmt.Sprintf("%s in batches of %d", m.Name, size)
				near(t, what, 0, values, ok(p.Predict(set)).Values...)
				if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 1e-14), cmpopts.EquateNaNs()); diff != "" {
					t.Errorf("%s: %s", what, diff)
				}
			}
		}
	}
}

func TestOnlyAPooledLossIsLostOnManyRows(t *testing.T) {
	many := noisy(2, 110_000, 20, identity)
	for loss, lost := range map[string]bool{
		"sqrt(mean((X @ w - y)**2))": true, "mean(abs(X @ w - y)) + w @ w": false, "sum((X @ w - y)**2)": false,
	} {
		p := ok(train.Fit(t.Context(), typed(loss), many.Head(100), nil, train.Settings{Steps: 5})).Predictor
		_, stream := streamed(t, p, many, 5000)
		got := ok(stream.Score())
		if math.IsNaN(got.Loss) != lost || stream.TooManyForLoss() != lost {
			t.Errorf("%s: the loss is %v", loss, got.Loss)
		}
		near(t, loss, 1e-10, []float64{got.R2}, ok(p.Score(many)).R2)
	}
}

func TestAStreamRefusesAModelThatPoolsRows(t *testing.T) {
	for name, change := range map[string]func(s *graph.Scope, z *G.Node) *G.Node{
		"mean":    func(_ *graph.Scope, z *G.Node) *G.Node { return G.Must(G.Sub(z, G.Must(G.Mean(z)))) },
		"largest": func(_ *graph.Scope, z *G.Node) *G.Node { return G.Must(G.Sub(z, G.Must(G.Max(z)))) },
		"count": func(s *graph.Scope, z *G.Node) *G.Node {
			return G.Must(G.Div(z, G.NewConstant(float64(s.Rows()))))
		},
		"place": func(s *graph.Scope, z *G.Node) *G.Node {
			first := make([]float64, s.Rows())
			first[0] = 1
			return G.Must(G.Add(z, s.Input("first", first, s.Rows())))
		},
	} {
		model := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			prediction = change(s, G.Must(graph.Predict(s.X, s.Param("w", s.Features()))))
			return prediction, G.Must(graph.MSE(s.Y, prediction))
		}}
		set := noisy(1, 20, 2, identity)
		p := ok(train.Fit(t.Context(), model, set, nil, train.Settings{Steps: 3})).Predictor
		_, err := p.Stream(t.Context())
		mentions(t, name+": "+fmt.Sprint(err), "may depend on other rows")
		ok(p.Predict(set))
	}
}

func TestAWorkerRefusesOtherColumns(t *testing.T) {
	p := fit(t, graph.Linear(), parse(t, "a,b,y\n1,0,1\n0,1,10\n1,1,11\n"), train.Settings{Method: train.Exact}, train.Solved).Predictor
	_, err := ok(p.Stream(t.Context())).Worker().Predict(ok(datasets.New([]float64{1, 2}, []float64{0}, "b", "a")))
	mentions(t, fmt.Sprint(err), "not the model's")
}

func TestRowsOutsideTheTrainingDataAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	// draw returns rows that keep to every relation, with a spread that is scale times the usual.
	draw := func(rows int, scale float64) *datasets.Set {
		var x, y []float64
		for i := range rows {
			a, start, span := scale*random.NormFloat64(), 1.7e9+math.Round(scale*1e4*random.Float64()), float64(random.IntN(100))
			u := random.NormFloat64()
			x = append(x, a, 2*a, 7, start, span, start+span, u, float64(float32(u/3)))
			y = append(y, float64(i%2))
		}
		return ok(datasets.New(x, y, "a", "b", "c", "start", "span", "end", "u", "third"))
	}
	for _, m := range []graph.Model{graph.Linear(), penalised(graph.Logistic(), 0.1), graph.Huber(1), graph.MLP(graph.Tanh, 2)} {
		for _, s := range []train.Settings{{Steps: 2}, {Steps: 2, NoStandardize: true, Rate: 1e-22}} {
			p := reloaded(t, ok(train.Fit(t.Context(), m, draw(200, 1), nil, s)).Predictor)
			set := draw(500, 30)
			x := set.X.Float64s()
			x[10*8+1] += 0.01
			x[20*8+2] = 7.001
			x[30*8+5]++
			x[40*8+7] += 0.01
			outside := ok(p.Predict(set)).Outside
			var rows []int
			for _, b := range outside {
				rows = append(rows, b.Row)
			}
			if !slices.Equal(rows, []int{10, 20, 30, 40}) || outside[0].Equation != "b = 2·a" || outside[1].Equation != "c = 7" {
				t.Errorf("%s, %+v: outside are %v", m.Name, s, outside)
			}
		}
	}
}

func TestWithFewerRowsThanColumnsNewRowsAreOutside(t *testing.T) {
	set := noisy(1, 5, 30, identity)
	p := fit(t, graph.Linear(), set, train.Settings{Method: train.Exact}, train.Solved).Predictor
	if old, fresh := ok(p.Predict(set)).Outside, ok(p.Predict(noisy(2, 9, 30, identity))).Outside; len(old) != 0 || len(fresh) != 9 {
		t.Errorf("outside are %v of the training rows, and %d of 9 new ones", old, len(fresh))
	}
}
