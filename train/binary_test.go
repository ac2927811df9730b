package train_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train"
)

const guardOfFormat3 = "testdata/models3/mlp.safetensors"

func savedAsBinary(t *testing.T, p *train.Predictor) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "model.safetensors")
	if err := p.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// outputs returns a model's numbers for a set, which for a classifier are the probabilities.
func outputs(p *train.Predictor, set *datasets.Set) []float64 {
	predicted := ok(p.Predict(set))
	if predicted.Probabilities != nil {
		return predicted.Probabilities.RawMatrix().Data
	}
	return predicted.Values
}

// threeRows cannot be built on the two rows from which a file takes the names of its tensors.
var threeRows = graph.Model{Name: "three rows", Build: func(s *graph.Scope) (prediction, loss *G.Node) {
	prediction = array.MatMul(s.X, s.Param("w", s.Features()))
	return prediction, array.Add(s.MeanSquare(array.Sub(prediction, s.Y)), array.Square(array.Select(prediction, 0, 2)))
}}

func TestABinaryFileKeepsEveryBit(t *testing.T) {
	set, own := noisy(1, 60, 3, twoClasses), []graph.Model{normalised, threeRows}
	models := append([]graph.Model{typed("mean((tanh(X @ w) - y)**4)"), smallClassifier()}, own...)
	for _, kind := range train.Kinds() {
		models = append(models, ok(train.BuiltIn(graph.Spec{Kind: kind, Hidden: []int{4, 3}, Activation: graph.Tanh})))
	}
	for _, m := range models {
		t.Run(m.Name, func(t *testing.T) {
			s := train.Settings{Steps: 10, Rate: 0.05, Seed: 7}
			trained := ok(train.Fit(t.Context(), m, set, nil, s)).Predictor
			path := savedAsBinary(t, trained)
			loaded := ok(train.Load(path, own...))
			near(t, "the predictions", 0, outputs(loaded, set), outputs(trained, set)...)
			if !safetensors.Is(path) || !slices.Equal(ok(os.ReadFile(savedAsBinary(t, loaded))), ok(os.ReadFile(path))) {
				t.Error("the file is not binary, or changes when it is saved again")
			}
			goOn := func(from *train.Predictor) []float64 {
				s.From = from
				return outputs(ok(train.Fit(t.Context(), m, set, nil, s)).Predictor, set)
			}
			near(t, "a run from it", 0, goOn(loaded), goOn(trained)...)
		})
	}
}

func TestABinaryFileIsNarrowOnlyIfThatLosesNothing(t *testing.T) {
	set := noisy(1, 60, 3, identity)
	trained := func(narrow bool) *train.Predictor {
		return fit(t, normalised, set, train.Settings{Steps: 50, Batch: 16, Rate: 0.01, Float32: narrow}, train.StepLimit).Predictor
	}
	for p, want := range map[*train.Predictor]string{trained(false): "F64", trained(true): "F32", trained(false).Float32(): "F32"} {
		path := savedAsBinary(t, p)
		file, params := ok(safetensors.Open(path)), graph.NewParams(graph.Float64, 1)
		ok(0, file.Close())
		ok(0, params.Load(path))
		for _, tensor := range ok(p.Tensors()) {
			if e, _ := file.Find(tensor.Name); e.Type != want || !slices.Equal(e.Shape, tensor.Shape) {
				t.Fatalf("%s is stored as %s%v, want %s%v", tensor.Name, e.Type, e.Shape, want, tensor.Shape)
			}
			near(t, tensor.Name, 0, params.Find(tensor.Name).Numbers(), tensor.Numbers()...)
		}
	}
}

var recentred = graph.Model{Name: "recentred", Build: func(s *graph.Scope) (prediction, loss *G.Node) {
	prediction = array.Sum(nn.BatchNorm(s, "norm", s.X), 1)
	return prediction, s.MeanSquare(array.Sub(prediction, s.Y))
}}

// The files in testdata/models3 guard format 3, and must never be regenerated. One is in
// float32, and the other is in float64 and has state. Each prediction is worked out here.
func TestFormat3StillOpens(t *testing.T) {
	const z = 1 + 2*1.5 - 3*0.5 // the design row is (1, 1.5, 0.5)
	p := ok(train.Load(guardOfFormat3))
	near(t, "mlp", 1e-14, outputs(p, inputs(t, p, "town,size\n,-200\n")), 100+10*(4*math.Tanh(0.5*math.Tanh(z)+0.25)-1))

	p = ok(train.Load("testdata/models3/recentred.safetensors", recentred))
	near(t, "recentred", 1e-14, ok(p.PredictRow(nil, []float64{2, 3})), 0.1*(2-0.5)/math.Sqrt(0.7+1e-5)+0.3+0.2*(3-0.6)/math.Sqrt(0.8+1e-5)+0.4)
}

func TestATruncatedBinaryFileIsRefused(t *testing.T) {
	whole := string(ok(os.ReadFile(guardOfFormat3)))
	path := filepath.Join(t.TempDir(), "model.safetensors")
	ok(0, os.WriteFile(path, []byte(whole), 0o600))
	for size := range slices.Backward([]byte(whole)) {
		ok(0, os.Truncate(path, int64(size)))
		_, err := train.Load(path)
		mentions(t, fmt.Sprint(err), "is damaged or is not a saved model")
	}
}

func TestADamagedBinaryFileIsRefusedInLittleMemory(t *testing.T) {
	whole := ok(os.ReadFile(guardOfFormat3))
	end := 8 + binary.LittleEndian.Uint64(whole)
	// The model's description loses its spacing, so that the edits below can find its parts.
	header, data := strings.NewReplacer(`\n`, "", " ", "").Replace(string(whole[8:end])), string(whole[end:])
	length := func(n int) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(n))) }
	edited := func(oldNew ...string) string {
		text := strings.NewReplacer(oldNew...).Replace(header)
		return length(len(text)) + text + data
	}
	described := func(oldNew ...string) string {
		for i := range oldNew {
			oldNew[i] = strings.ReplaceAll(oldNew[i], `"`, `\"`)
		}
		return edited(oldNew...)
	}
	ok(loadText(t, edited()))
	cases := []struct{ text, want string }{
		{described(`"format":3`, `"format":4`), "install a newer one"},
		{described(`"format":3`, `"format":2`), "not that of a binary file"},
		{described(`"weights":[]`, `"weights":[1]`), "not that of a binary file"},
		{described(`"status"`, `"standing"`), "unknown field"},
		{described(`"W1",`, ``), "not those that it lists"},
		{described(`"W1"`, `"W2"`), "not those that it lists"},
		{described(`"W1"`, `"W9"`), `"W9" is missing`},
		{described(`"W2","b2"`, `"b2","W2"`), "and the model's are"},
		{described(`"hidden":[1,1]`, `"hidden":[30000,30000]`), "weights, and there are 7"},
		{described(`"scaler"`, `"targets":1000000000,"scaler"`), "1000000000 targets"},
		{edited(`"shape":[3,1]`, `"shape":[1,3]`), "has the shape [1 3]"},
		{edited(`"shape":[3,1]`, `"shape":[900000000,1]`), "do not fit its shape"},
		{edited(`"shape":[3,1]`, `"shape":[4294967296,4294967296]`), "damaged"},
		{edited(`descent.model`, `format`), "only tensors, which Params.Load or nn.LoadTorch reads"},
		{length(99_000_000) + header + data, "damaged"},
		{length(math.MaxInt) + header + data, "damaged"},
		{edited() + "more", "goes on after its last tensor"},
		{length(len(header)) + header + "\xff\xff\xff\xff" + data[4:], "not finite"},
		{strings.Replace(compact("models2/mlp"), `"format":2`, `"format":3`, 1), "describes a binary file"},
	}
	for _, c := range cases {
		_, err := loadText(t, c.text)
		mentions(t, fmt.Sprint(err), c.want)
	}
	for i, c := range cases {
		if bytes := memtest.Bytes(t, func() { _, _ = loadText(t, c.text) }); bytes > 4<<20 {
			t.Errorf("refusing file %d takes %d bytes", i, bytes)
		}
	}
}
