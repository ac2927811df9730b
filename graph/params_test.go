package graph_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
)

// body has each kind of tensor, a random input and noise.
func body(s *graph.Scope, x *G.Node) *G.Node {
	h := array.Mul(nn.BatchNorm(s, "norm", layer(s, x)), s.RandomParam("scalar"))
	return nn.Dropout(s, array.Add(h, s.RandomInput("offset", 2)), 0.5)
}

func numbersOf(params *graph.Params) map[string][]float64 {
	all := map[string][]float64{}
	for _, t := range params.Tensors() {
		all[t.Name] = t.Numbers()
	}
	return all
}

func identical(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func weightsPath(t *testing.T) string { return filepath.Join(t.TempDir(), "weights.safetensors") }

func TestDeclareMakesTheTensorsWithoutACall(t *testing.T) {
	params := graph.NewParams(graph.Float32, 1)
	succeeds(t, single(params, body).Declare([]int{5, 3}))
	var got []string
	roles := map[graph.Role]string{graph.Weight: "weight", graph.Bias: "bias", graph.Statistic: "statistic"}
	for _, w := range params.Tensors() {
		got = append(got, fmt.Sprint(roles[w.Role], " ", w.Name, w.Shape))
	}
	identical(t, "the tensors", got, []string{
		"weight layer.W[3 2]", "bias layer.b[2]", "statistic norm.mean[2]", "statistic norm.variance[2]", "bias norm.gain[2]", "bias norm.b[2]", "weight scalar[]",
	})
}

func TestAStartDependsOnlyOnTheNameAndTheSeed(t *testing.T) {
	starts := func(seed uint64, names ...string) map[string][]float64 {
		params := graph.NewParams(graph.Float64, seed)
		for _, name := range names {
			succeeds(t, single(params, func(s *graph.Scope, _ *G.Node) *G.Node { return s.RandomParam(name, 3) }).Declare(nil))
		}
		return numbersOf(params)
	}
	first := starts(1, "a", "b")
	identical(t, "the starts in another order", starts(1, "b", "a"), first)
	if slices.Equal(first["a"], first["b"]) || slices.Equal(first["a"], starts(2, "a")["a"]) {
		t.Errorf("another name or another seed also starts at %v", first["a"])
	}
}

func TestLoadedParamsGoOnAsTheSavedOnesDo(t *testing.T) {
	x, path := sines(5, 3), weightsPath(t)
	for _, dtype := range bothTypes {
		for _, calledFirst := range []bool{false, true} {
			saved, loaded := single(graph.NewParams(dtype, 1), body), single(graph.NewParams(dtype, 2), body)
			called(t, saved.Training(), x)
			succeeds(t, saved.Params().Save(path))
			if calledFirst {
				called(t, loaded, x)
			}
			succeeds(t, loaded.Params().Load(path))
			identical(t, "the predictions", called(t, loaded, x), called(t, saved, x))
			identical(t, "the next call in training", called(t, loaded.Training(), x), called(t, saved.Training(), x))
			identical(t, "the tensors", numbersOf(loaded.Params()), numbersOf(saved.Params()))
		}
	}
}

func TestANewTensorAfterLoadingMustBeAllowed(t *testing.T) {
	saved, params, path := single(graph.NewParams(graph.Float64, 1), layer), graph.NewParams(graph.Float64, 2), weightsPath(t)
	want := called(t, saved, sines(5, 3))[0]
	succeeds(t, saved.Params().Save(path))
	succeeds(t, params.Load(path))
	f := graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
		h := layer(s, in[0])
		return G.Nodes{h, nn.Dense(s, "head", h, 4)}
	})
	refused(t, f.Declare([]int{5, 3}), "has no tensor head.W")
	params.AllowNew()
	near(t, "the part that was loaded", called(t, f, sines(5, 3))[0], want)
}

func TestAFileThatDoesNotFitChangesNothing(t *testing.T) {
	params, path := graph.NewParams(graph.Float64, 1), weightsPath(t)
	succeeds(t, single(params, layer).Declare([]int{1, 1}))
	before := numbersOf(params)
	w := safetensors.Tensor{Name: "layer.W", Shape: []int{1, 2}, Data: []float32{1, 2}}
	b := safetensors.Tensor{Name: "layer.b", Shape: []int{2}, Data: []float32{3, 4}}
	for want, tensors := range map[string][]safetensors.Tensor{
		"layer.b is missing":              {w},
		"layer.b has the shape [1 2] and": {w, {Name: b.Name, Shape: w.Shape, Data: b.Data}},
		"empty has no numbers":            {w, b, {Name: "empty", Shape: []int{0}, Data: []float32{}}},
	} {
		succeeds(t, safetensors.Write(path, tensors, nil))
		refused(t, params.Load(path), want)
		identical(t, "the tensors", numbersOf(params), before)
	}
}

func TestParamsThatCouldNotBeLoadedAreNotSaved(t *testing.T) {
	params := graph.NewParams(graph.Float64, 1)
	refused(t, params.Save(weightsPath(t)), "no weights to save")
	called(t, single(params, func(s *graph.Scope, _ *G.Node) *G.Node { return s.Param(graph.Reserved + "w") }), sines(1))
	refused(t, params.Save(weightsPath(t)), "reserved")
}

func TestHalfPrecisionIsLoaded(t *testing.T) {
	const header = `{"half":{"dtype":"F16","shape":[3],"data_offsets":[0,6]},"brain":{"dtype":"BF16","shape":[],"data_offsets":[6,8]}}`
	file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	path := weightsPath(t)
	succeeds(t, os.WriteFile(path, must(binary.Append(file, binary.LittleEndian, []uint16{0x3e00, 0xfbff, 0x0001, 0xc049})), 0o600))
	for _, dtype := range bothTypes {
		params := graph.NewParams(dtype, 1)
		succeeds(t, params.Load(path))
		identical(t, "the tensors", numbersOf(params), map[string][]float64{"half": {1.5, -65504, 0x1p-24}, "brain": {-3.140625}})
	}
}

func TestAModelOnFlatParamsUsesTheirMemoryAndAllOfIt(t *testing.T) {
	zeros := func(rows int) graph.Data {
		return graph.Data{X: tensorOf(make([]float64, 2*rows), rows, 2), Y: column(make([]float64, rows)...)}
	}
	on := func(weights, state []float32) *graph.Func {
		return graph.FuncOf(graph.ParamsOf(weights, state, 1), graph.Linear(), zeros, func(g *graph.Graph) (G.Nodes, error) { return G.Nodes{g.Prediction, g.Loss}, nil })
	}
	weights, in := []float32{1, 10}, graph.Data{X: tensorOf([]float64{1, 2, 3, 4}, 2, 2), Y: column(21, 41)}.Tensors()
	f := on(weights, nil)
	near(t, "the outputs", called(t, f, in...), [][]float64{{21, 43}, {2}})
	weights[0] = 0
	near(t, "the outputs after a change", called(t, f, in...), [][]float64{{20, 40}, {1}})

	for want, f := range map[string]*graph.Func{
		"at least 2 weights, and there are 1": on(weights[:1], nil),
		"2 weights, and there are 3":          on(make([]float32, 3), nil),
		"0 numbers of state, and there are 2": on(weights, weights),
	} {
		_, err := f.Call(t.Context(), in...)
		refused(t, err, want)
	}
}
