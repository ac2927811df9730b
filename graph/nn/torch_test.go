package nn_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/nn"
)

var keepIn = flag.String("statedicts", "", "a folder in which to keep what SaveTorch writes, for testdata/statedicts.py to check")

// These models have twins in testdata/statedicts.py.

func convnet(s *graph.Scope, x *G.Node) *G.Node {
	h := nn.ConvWindow(s, "conv", nn.Image(x, 2, 4, 6), 4, nn.Window{Size: 3, Pad: 1, NoBias: true})
	h = nn.ConvTranspose(s, "up", nn.ReLU(nn.BatchNorm(s, "norm", h)), 6, nn.Window{Size: 3, Stride: 2, Pad: 1, OutputPad: 1, Groups: 2})
	h = nn.ConvWindow(s, "grouped", h, 3, nn.Window{Size: 2, Stride: 2, Groups: 3})
	h = nn.Dropout(s, nn.ExactGELU(nn.BatchNorm(s, "flat", nn.Flatten(nn.MaxPool(h, 2)))), 0.5)
	return nn.Dense(s, "out", nn.Tanh(nn.Dense(s, "hidden", h, 18)), 2)
}

func transformer(s *graph.Scope, ids *G.Node) *G.Node {
	h := nn.PositionsUpTo(s, "places", nn.Embedding(s, "tokens", ids, 7, 8), 6)
	options := nn.AttentionOptions{Heads: 2, Causal: true, Keep: array.NotEqual(ids, 0)}
	h = nn.Add(h, nn.AttentionWith(s, "block.self_attn", nn.LayerNorm(s, "block.norm1", h), options))
	wide := nn.ExactGELU(nn.Dense(s, "block.linear1", nn.LayerNorm(s, "block.norm2", h), 12))
	return nn.Unembed(s, "tokens", nn.RMSNorm(s, "norm", nn.Add(h, nn.Dense(s, "block.linear2", wide, 8))))
}

func recurrent(s *graph.Scope, x *G.Node) *G.Node {
	return nn.GRU(s, "gru", nn.LSTM(s, "lstm", nn.Reshape(x, x.Shape()[0], -1, 2), 3), 4)
}

func compile(dtype tensor.Dtype, l layer) *graph.Func {
	return graph.Compile(graph.NewParams(dtype, 1), func(s *graph.Scope, in ...*G.Node) G.Nodes { return G.Nodes{l(s, in[0])} })
}

func call(t *testing.T, f *graph.Func, in ...*tensor.Dense) []float64 {
	t.Helper()
	out, err := f.Call(t.Context(), in...)
	check(t, err)
	return tensors.Float64s(out[0])
}

func paramsOf(t *testing.T, l layer, shape ...int) *graph.Params {
	t.Helper()
	f := compile(graph.Float64, l)
	check(t, f.Declare(shape))
	return f.Params()
}

func readDict(t *testing.T, path string) map[string]safetensors.Tensor {
	t.Helper()
	file, err := safetensors.Open(path)
	check(t, err)
	defer file.Close()
	dict := map[string]safetensors.Tensor{}
	for _, e := range file.Entries {
		data := make([]float64, tensors.Size(e.Shape))
		check(t, file.Read(e, data))
		dict[e.Name] = safetensors.Tensor{Name: e.Name, Shape: append([]int{}, e.Shape...), Data: data}
	}
	return dict
}

func writeDict(t *testing.T, dict map[string]safetensors.Tensor) string {
	t.Helper()
	var all []safetensors.Tensor
	for _, name := range slices.Sorted(maps.Keys(dict)) {
		all = append(all, safetensors.Tensor{Name: name, Shape: dict[name].Shape, Data: dict[name].Data})
	}
	path := filepath.Join(t.TempDir(), "dict.safetensors")
	check(t, safetensors.Write(path, all, nil))
	return path
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %s", err, part)
		}
	}
}

func TestStateDictsGoBothWays(t *testing.T) {
	text, err := os.ReadFile("testdata/statedicts.json")
	check(t, err)
	var outputs map[string][]float64
	check(t, json.Unmarshal(text, &outputs))
	ids := tensor.New(tensor.WithShape(2, 4), tensor.WithBacking([]int{3, 1, 6, 2, 5, 4, 0, 0}))
	for name, c := range map[string]struct {
		model layer
		x     *tensor.Dense
	}{
		"convnet":            {convnet, matrix(nil, 1, 2, 48)},
		"transformer":        {transformer, ids},
		"transformer-shared": {transformer, ids},
		"recurrent":          {recurrent, matrix(nil, 1, 2, 8)},
		"recurrent-half":     {recurrent, matrix(nil, 1, 2, 8)},
	} {
		for dtype, tolerance := range map[tensor.Dtype]float64{graph.Float32: 1e-5, graph.Float64: 1e-10} {
			t.Run(name+"/"+dtype.String(), func(t *testing.T) {
				f, stored := compile(dtype, c.model), "testdata/"+name+".safetensors"
				if dtype == graph.Float32 { // so that the aliases are found through dropout
					check(t, f.Training().Declare(c.x.Shape()))
				}
				call(t, f, c.x)
				check(t, nn.LoadTorch(f.Params(), stored))
				compare(t, "the output", call(t, f, c.x), outputs[name], tolerance)

				saved := filepath.Join(cmp.Or(*keepIn, t.TempDir()), name+".safetensors")
				check(t, nn.SaveTorch(f.Params(), saved))
				want := readDict(t, stored)
				if head, ok := want["lm_head.weight"]; ok {
					delete(want, head.Name)
					head.Name = "tokens.weight"
					want[head.Name] = head
				}
				if got := readDict(t, saved); !reflect.DeepEqual(got, want) {
					t.Errorf("SaveTorch wrote\n%v\nand PyTorch\n%v", got, want)
				}
			})
		}
	}
}

func TestLoadTorchListsEveryFaultAndChangesNothing(t *testing.T) {
	dict := readDict(t, "testdata/transformer.safetensors")
	dict["norm.wieght"], dict["spare.bias"] = dict["norm.weight"], dict["block.norm1.bias"]
	delete(dict, "norm.weight")
	dict["block.linear1.weight"] = dict["block.linear2.weight"]
	dict["lm_head.weight"].Data.([]float64)[55]++
	params := paramsOf(t, transformer, 1, 4)
	all := func() (numbers []float64) {
		for _, p := range params.Tensors() {
			numbers = append(numbers, p.Numbers()...)
		}
		return numbers
	}
	before := all()
	wantError(t, nn.LoadTorch(params, writeDict(t, dict)), "missing: norm.weight\n", "unexpected: lm_head.weight",
		"norm.wieght (is it norm.weight?) and spare.bias", "misshapen: block.linear1.weight ([8 12] in the file, [12 8] in the model)")
	compare(t, "the weights", all(), before, 0)

	path := filepath.Join(t.TempDir(), "none")
	wantError(t, nn.LoadTorch(params, path), path)
	wantError(t, nn.LoadTorch(graph.NewParams(graph.Float32, 0), path), "Func.Declare")
	wantError(t, nn.SaveTorch(nil, path), "Func.Declare")
	params.Find("norm.gain").Aliases[0].Order = []int{1, 1}
	wantError(t, nn.SaveTorch(params, path), "does not fit norm.gain")
}

func TestOtherNamesInAStateDict(t *testing.T) {
	model := func(s *graph.Scope, x *G.Node) *G.Node {
		return array.MatMul(nn.AttentionWith(s, "a", x, nn.AttentionOptions{Heads: 1, NoBias: true}), s.Param("own", 2, 3))
	}
	params := paramsOf(t, model, 1, 1, 2)
	check(t, nn.LoadTorch(params, writeDict(t, map[string]safetensors.Tensor{
		"a.qkv.weight": {Shape: []int{6, 2}, Data: make([]float32, 12)},
		"a.mix.weight": {Shape: []int{2, 2}, Data: []float32{1, 2, 3, 4}},
		"own":          {Shape: []int{2, 3}, Data: []float32{1, 2, 3, 4, 5, 6}},
	})))
	compare(t, "a matrix of a layer", params.Find("a.mix.W").Numbers(), []float64{1, 3, 2, 4}, 0)
	compare(t, "a matrix without aliases", params.Find("own").Numbers(), []float64{1, 2, 3, 4, 5, 6}, 0)
}

func TestOnlyFlattenedImagesArePermuted(t *testing.T) {
	for name, c := range map[string]struct {
		input  func(images *G.Node) *G.Node
		pixels int
	}{
		"flattened":          {nn.Flatten, 6},
		"reshaped":           {func(x *G.Node) *G.Node { return nn.Softmax(nn.GELU(nn.Reshape(x, 2, -1))) }, 6},
		"in PyTorch's order": {func(x *G.Node) *G.Node { return nn.Flatten(array.Transpose(x, 0, 3, 1, 2)) }, 1},
		"sequences":          {func(x *G.Node) *G.Node { return nn.Flatten(nn.Reshape(x, 2, 6, 4)) }, 1},
		"a row of pixels":    {func(x *G.Node) *G.Node { return nn.Reshape(x, -1, 4) }, 1},
		"pooled":             {func(x *G.Node) *G.Node { return array.Mean(x, 1, 2) }, 1},
	} {
		params := paramsOf(t, func(s *graph.Scope, x *G.Node) *G.Node { return nn.Linear(s, "a", c.input(x), 5) }, 2, 2, 3, 4)
		if split := params.Find("a.W").Aliases[0].Split; split[2] != c.pixels {
			t.Errorf("%s: the weights are split as %v, want %d pixels", name, split, c.pixels)
		}
	}
}

func TestLoadTorchCopiesOneTensorAtATime(t *testing.T) {
	const side = 1024
	params := paramsOf(t, func(s *graph.Scope, x *G.Node) *G.Node {
		for _, name := range "abcdefgh" {
			x = nn.Linear(s, string(name), x, side)
		}
		return x
	}, 1, side)
	path := filepath.Join(t.TempDir(), "dict.safetensors")
	check(t, nn.SaveTorch(params, path))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check(t, nn.LoadTorch(params, path))
	runtime.ReadMemStats(&after)
	if copies := float64(after.TotalAlloc-before.TotalAlloc) / (8 * side * side); copies > 1.5 {
		t.Errorf("it allocated as much as %.1f tensors take", copies)
	}
}
