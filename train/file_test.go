package train_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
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
		graph.Linear(), graph.Huber(0.3), graph.Logistic(), graph.Softmax(), graph.MLP(graph.ReLU, 4, 3), typed("sum((X @ w - y)**4)"),
		ok(train.BuiltIn(graph.Spec{Kind: "formula", Loss: "mean((X @ (w - c) - y)**2)", Givens: []string{"c:d"}, Language: 1})),
		own,
	} {
		run := ok(train.Fit(t.Context(), m, set, nil, train.Settings{Steps: 20, Seed: 7}))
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

// The files in testdata/models and models2 guard formats 1 and 2, and must never be
// regenerated. Each prediction is worked out here from the numbers in its file.
func TestEveryFormatStillOpens(t *testing.T) {
	const z = 1 + 2*1.5 - 3*0.5 // the design row is (1, 1.5, 0.5)
	for name, want := range map[string]float64{
		"linear": z, "huber": z, "formula": z,
		"logistic": 1 / (1 + math.Exp(-z)),
		"softmax":  math.Exp(z) / (math.Exp(0) + math.Exp(z) + math.Exp(1)),
		"mlp":      100 + 10*(4*math.Tanh(0.5*math.Tanh(z)+0.25)-1),
	} {
		for folder, text := range map[string]string{"models": "town,size\nsouth,13\n", "models2": "town,size\n,-200\n"} {
			p := ok(train.Load("testdata/" + folder + "/" + name + ".json"))
			for _, p := range []*train.Predictor{p, reloaded(t, p)} {
				predicted := ok(p.Predict(inputs(t, p, text)))
				if predicted.Probabilities != nil {
					predicted.Values[0] = predicted.Probabilities.At(0, 1)
				}
				near(t, name, 1e-14, predicted.Values, want)
				if p.Unconverged() != (folder == "models2" && name == "huber") || predicted.Outside != nil {
					t.Errorf("%s/%s: unconverged %v, outside %v", folder, name, p.Unconverged(), predicted.Outside)
				}
			}
		}
	}
}

func inputs(t *testing.T, p *train.Predictor, text string) *datasets.Set {
	set, _, err := table.ReadInputs(t.Context(), strings.NewReader(text), p.Schema(), table.Format{})
	return ok(set, err)
}

func reloaded(t *testing.T, p *train.Predictor) *train.Predictor {
	path := filepath.Join(t.TempDir(), "model.json")
	if err := p.Save(path); err != nil {
		t.Fatal(err)
	}
	return ok(train.Load(path))
}

func loadText(t *testing.T, text string) (*train.Predictor, error) {
	path := filepath.Join(t.TempDir(), "model.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return train.Load(path)
}

// compact returns a guard file without its spacing.
func compact(name string) string {
	var text bytes.Buffer
	ok(0, json.Compact(&text, ok(os.ReadFile("testdata/"+name+".json"))))
	return text.String()
}

func TestFormat1KeepsItsEmptyPredictions(t *testing.T) {
	p := ok(train.Load("testdata/models/linear.json"))
	const text = "town,size\n,13\nNA,13\nwest,13\nsouth,\nsouth,-\nsouth,-200\n"
	near(t, "predictions", 0, ok(p.Predict(inputs(t, p, text))).Values, 1+2*-105-3*0.5)
}

func TestWhatFormat1AllowedStillOpens(t *testing.T) {
	const units = `"target_units":{"center":100,"scale":10},`
	for what, text := range map[string]string{
		"unused units":   strings.Replace(compact("models/formula"), `"weights"`, units+`"weights"`, 1),
		"repeated names": strings.Replace(compact("models/linear"), `"town"`, `"size"`, 1),
		"unstandardised": strings.NewReplacer(units, "", "[10,0.75]", "[0,0]", "[2,0.5]", "[1,1]").Replace(compact("models/mlp")),
	} {
		p, err := loadText(t, text)
		if err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		reloaded(t, p)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	const both, second = "models models2", "models2"
	for _, c := range []struct{ folders, model, old, new, want string }{
		{both, "mlp", `{"format":`, `{"format":1`, "install a newer one"},
		{both, "mlp", `{"format":`, `{"weights":"changed","format":1`, "install a newer one"},
		{both, "mlp", `{"format":`, `{"format":-`, "no format number"},
		{both, "mlp", `-1]}`, ``, "unexpected EOF"},
		{both, "mlp", `-1]}`, `-1]}{}`, "after top-level value"},
		{both, "mlp", `0.25,`, ``, "7 weights, and there are"},
		{both, "mlp", `"tanh"`, `"swish"`, "no activation"},
		{both, "mlp", `"mlp","hidden"`, `"softmax","hidden"`, "does not suit"},
		{both, "mlp", `"target_units":{"center":100,"scale":10},`, ``, "target_units is missing"},
		{both, "mlp", `"scale":10`, `"scale":0`, "scale of target_units"},
		{both, "linear", `"scale":[2`, `"scale":[-2`, `"size" is negative`},
		{both, "linear", `"scale":[2,`, `"scale":[`, "does not match"},
		{both, "linear", `"intercept":true`, `"intercept":false`, "no intercept"},
		{both, "linear", `"baseline":true`, `"baseline":false`, "does not match"},
		{both, "linear", `"baseline"`, `"base_line"`, `unknown field "base_line"`},
		{both, "linear", `["north",`, `["north","north",`, "repeated"},
		{both, "linear", `"north"`, `""`, "level 1 is empty"},
		{both, "linear", `"kind":"linear"`, `"kind":"linear","delta":2`, "does not take"},
		{both, "linear", `"name":"y"`, `"name":"y","levels":["one"]`, "does not suit"},
		{both, "formula", `mean(`, `mean((`, "damaged"},
		{second, "linear", `"exact"`, `"fine"`, "status"},
		{second, "linear", `"decimal":","`, `"decimal":";"`, "decimal mark"},
		{second, "linear", `[0,1]`, `[0,2]`, "relation"},
		{second, "linear", `[1,-3]`, `[1]`, "relation"},
		{second, "linear", `9.999`, `11`, "relation"},
		{second, "linear", `"weights"`, `"target_units":{"center":1,"scale":1},"weights"`, "does not use"},
	} {
		for folder := range strings.FieldsSeq(c.folders) {
			_, err := loadText(t, strings.Replace(compact(folder+"/"+c.model), c.old, c.new, 1))
			mentions(t, fmt.Sprint(err), c.want)
		}
	}
	_, err := loadText(t, "")
	mentions(t, fmt.Sprint(err), "it is empty")
}

// Any value made null is noticed, and so is any key deleted, but for the ways of
// reading a column, which a model need not have.
func TestEveryFieldIsChecked(t *testing.T) {
	optional := []string{"fill", "decimal", "unit", "dash_is_zero", "blank_is_level", "na"}
	for _, path := range ok(filepath.Glob("testdata/models*/*.json")) {
		var root any
		ok(0, json.Unmarshal(ok(os.ReadFile(path)), &root))
		wantRefusal := func(change string) {
			ofProportions := strings.HasSuffix(path, "logistic.json") && change == "no levels"
			if _, err := loadText(t, string(ok(json.Marshal(root)))); err == nil && !ofProportions {
				t.Errorf("%s opens with %s", path, change)
			}
		}
		var damage func(v any)
		damage = func(v any) {
			items, _ := v.([]any)
			for i, item := range items {
				items[i] = nil
				wantRefusal(fmt.Sprint("null for ", item))
				items[i] = item
				damage(item)
			}
			fields, _ := v.(map[string]any)
			for key, field := range maps.Clone(fields) {
				fields[key] = nil
				wantRefusal("null for " + key)
				delete(fields, key)
				if !slices.Contains(optional, key) {
					wantRefusal("no " + key)
				}
				fields[key] = field
				damage(field)
			}
		}
		damage(root)
	}
}

func TestAModelThatCouldNotBeLoadedIsNotSaved(t *testing.T) {
	m := ok(train.BuiltIn(graph.Spec{Kind: "formula", Loss: "mean((X @ w + a - y)**2) + a @ a", Params: []string{"w:d", "a:N"}, Language: 1}))
	run := ok(train.Fit(t.Context(), m, noisy(1, 20, 2, identity), nil, train.Settings{Steps: 2}))
	mentions(t, fmt.Sprint(run.Predictor.Save(filepath.Join(t.TempDir(), "model.json"))), "only its training rows")
}

func TestTheFileRecordsHowTheRunEnded(t *testing.T) {
	set := noisy(1, 60, 3, identity)
	for _, c := range []struct {
		model       graph.Model
		settings    train.Settings
		unconverged bool
	}{
		{graph.Linear(), train.Settings{}, false},
		{graph.Linear(), train.Settings{Method: train.Exact}, false},
		{graph.Huber(1), train.Settings{Steps: 1}, true},
		{graph.MLP(graph.Tanh, 2), train.Settings{Steps: 3, NoStandardize: true}, false},
	} {
		run := ok(train.Fit(t.Context(), c.model, set, nil, c.settings))
		if got := reloaded(t, run.Predictor).Unconverged(); got != c.unconverged {
			t.Errorf("%s, %s: unconverged is %v", c.model.Name, run.Status, got)
		}
	}
}

func TestPredictMatchesFeaturesByName(t *testing.T) {
	run := fit(t, graph.Linear(), parse(t, "a,b,y\n1,0,1\n0,1,10\n1,1,11\n2,3,32\n"), train.Settings{Method: train.Exact}, train.Solved)
	near(t, "prediction", 1e-12, ok(run.Predictor.Predict(ok(datasets.New([]float64{2, 7, 1}, []float64{0}, "b", "extra", "a")))).Values, 21)
	_, err := run.Predictor.Predict(ok(datasets.New([]float64{2}, []float64{0}, "b")))
	mentions(t, err.Error(), `no feature "a"`)
}
