package train_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

func TestSavedModelsPredictAsTrained(t *testing.T) {
	own := graph.Huber(1)
	own.Name, own.Build = "poisson", poisson
	set, path := noisy(1, 60, 3, twoClasses), filepath.Join(t.TempDir(), "model.json")
	for _, m := range []graph.Model{
		graph.Linear(), graph.Huber(0.3), graph.Logistic(), graph.Softmax(), graph.MLP(graph.ReLU, 4, 3), typed("sum((X @ w - y)**4)"), own,
	} {
		run := ok(train.Fit(t.Context(), m, set, nil, train.Settings{Steps: 20}))
		if err := run.Predictor.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded := ok(train.Load(path, own))
		near(t, m.Name, 0, ok(loaded.Predict(set)).Values, ok(run.Predictor.Predict(set)).Values...)
		near(t, m.Name+" loss", 1e-12, []float64{ok(loaded.Score(set)).Loss}, run.Train.Loss)
	}
	_, err := train.Load(path)
	mentions(t, err.Error(), `"poisson", which is not built in`)
}

// The files in testdata/models were written by format 1, and must never be
// regenerated. Each prediction is worked out here from the numbers in its file.
func TestFormat1StillOpens(t *testing.T) {
	const z = 1 + 2*1.5 - 3*0.5 // the design row is (1, 1.5, 0.5)
	for name, want := range map[string]float64{
		"linear": z, "huber": z, "formula": z,
		"logistic": 1 / (1 + math.Exp(-z)),
		"softmax":  math.Exp(z) / (math.Exp(0) + math.Exp(z) + math.Exp(1)),
		"mlp":      100 + 10*(4*math.Tanh(0.5*math.Tanh(z)+0.25)-1),
	} {
		p := ok(train.Load("testdata/models/" + name + ".json"))
		set, _, err := table.ReadInputs(t.Context(), strings.NewReader("town,size\nsouth,13\n"), p.Schema(), table.Format{})
		predicted := ok(p.Predict(ok(set, err)))
		if predicted.Probabilities != nil {
			predicted.Values[0] = predicted.Probabilities.At(0, 1)
		}
		near(t, name, 1e-14, predicted.Values, want)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	sound := string(ok(os.ReadFile("testdata/models/mlp.json")))
	path := filepath.Join(t.TempDir(), "model.json")
	for _, c := range []struct{ text, want string }{
		{strings.Replace(sound, `"format": 1`, `"format": 2`, 1), "install a newer one"},
		{`{"format": 2, "weights": "changed"}`, "install a newer one"},
		{sound[:len(sound)/2], "damaged"},
		{"", "damaged"},
		{"{}", "no format number"},
		{`{"format": 1, "model": {"kind": "linear"}}`, "scaler"},
		{strings.Replace(sound, "0.25,", "", 1), "needs 7 weights"},
		{strings.Replace(sound, "0.25,", "null,", 1), "weight is missing"},
		{strings.Replace(sound, `"tanh"`, `"swish"`, 1), "no activation"},
		{strings.Replace(sound, `"kind": "mlp"`, `"kind": "softmax"`, 1), "does not suit"},
	} {
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := train.Load(path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v, want %q", err, c.want)
		}
	}
}

func TestPredictMatchesFeaturesByName(t *testing.T) {
	run := fit(t, graph.Linear(), parse(t, "a,b,y\n1,0,1\n0,1,10\n1,1,11\n2,3,32\n"), train.Settings{Method: train.Exact}, train.Solved)
	near(t, "prediction", 1e-12, ok(run.Predictor.Predict(ok(datasets.New([]float64{2, 7, 1}, []float64{0}, "b", "extra", "a")))).Values, 21)
	_, err := run.Predictor.Predict(ok(datasets.New([]float64{2}, []float64{0}, "b")))
	mentions(t, err.Error(), `no feature "a"`)
}
