package nn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// LoadTorch overwrites the params with a PyTorch state dict from a safetensors file, of any type
// of float. Make them first, with [graph.Func.Declare] or a call.
//
// It goes by each tensor's Aliases, or else by its own name and layout. It changes nothing unless
// the file has every tensor in the right shape, and no others but copies of tied matrices.
func LoadTorch(params *graph.Params, path string) error {
	all, err := declared("LoadTorch", params)
	if err != nil {
		return err
	}
	file, err := safetensors.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return params.Overwrite(path, func() error {
		if params.Type() == graph.Float32 {
			return load[float32](all, file, path)
		}
		return load[float64](all, file, path)
	})
}

// SaveTorch writes the params to a safetensors file as a PyTorch state dict, whole or not at all.
// Each tensor takes the first of its Aliases, if it has any. Do not train them meanwhile.
func SaveTorch(params *graph.Params, path string) error {
	all, err := declared("SaveTorch", params)
	if err != nil {
		return err
	}
	var dict []safetensors.Tensor
	for _, t := range all {
		alias, data := aliasesOf(t)[0], t.Data()
		switch own := data.(type) {
		case []float32:
			data = arranged(own, alias)
		case []float64:
			data = arranged(own, alias)
		}
		dict = append(dict, safetensors.Tensor{Name: alias.Name, Shape: alias.Shape, Data: data})
		if norm, ok := strings.CutSuffix(alias.Name, runningMean); ok { // a strict load wants it
			dict = append(dict, safetensors.Tensor{Name: norm + batchCount, Data: []int64{0}})
		}
	}
	return safetensors.Write(path, dict, map[string]string{"format": "pt"})
}

// declared returns the tensors, if there are some and their aliases fit them.
func declared(caller string, params *graph.Params) ([]*graph.Tensor, error) {
	if params == nil || len(params.Tensors()) == 0 {
		return nil, fmt.Errorf("nn.%s: there are no parameters yet: make them first, with Func.Declare or a call", caller)
	}
	all := params.Tensors()
	for _, t := range all {
		for _, a := range t.Aliases {
			isOrder := slices.Equal(slices.Sorted(slices.Values(a.Order)), basic.Range(0, len(a.Split)))
			if !isOrder || tensors.Size(a.Shape) != t.Size() || a.Split != nil && tensors.Size(a.Split) != t.Size() {
				return nil, fmt.Errorf("nn.%s: the alias %+v does not fit %s: give its Shape and any Split %d numbers, and name each axis of Split once in Order",
					caller, a, t.Name, t.Size())
			}
		}
	}
	return all, nil
}

func aliasesOf(t *graph.Tensor) []graph.Alias {
	if len(t.Aliases) == 0 {
		return []graph.Alias{{Name: t.Name, Shape: t.Shape}}
	}
	return t.Aliases
}

func arranged[T kernel.Float](own []T, a graph.Alias) []T {
	if a.Split == nil {
		return own
	}
	theirs := make([]T, len(own))
	eachPlace(a, func(i, place int) { theirs[place] = own[i] })
	return theirs
}

// eachPlace visits each of a tensor's numbers in turn, with its place under an alias that has a Split.
func eachPlace(a graph.Alias, visit func(i, place int)) {
	i := 0
	var walk func(order []int, start int)
	walk = func(order []int, start int) {
		if len(order) == 0 {
			visit(i, start)
			i++
			return
		}
		stride := tensors.Size(a.Split[order[0]+1:])
		for index := range a.Split[order[0]] {
			walk(order[1:], start+index*stride)
		}
	}
	walk(a.Order, 0)
}

func load[T kernel.Float](all []*graph.Tensor, file *safetensors.File, path string) error {
	largest := slices.MaxFunc(all, func(a, b *graph.Tensor) int { return a.Size() - b.Size() })
	buffer := make([]T, largest.Size()) // the only copy that is made
	sources, faults := match(all, file, digester(file, buffer))
	if faults != nil {
		return fmt.Errorf("nn.LoadTorch: %s does not fit the model: give each layer the name and the sizes of its module in PyTorch\n\t%s",
			path, strings.Join(faults, "\n\t"))
	}
	for _, s := range sources {
		own := s.tensor.Data().([]T)
		theirs := buffer[:len(own)]
		if err := file.Read(s.entry, theirs); err != nil {
			return err
		}
		if s.alias.Split == nil {
			copy(own, theirs)
		} else {
			eachPlace(s.alias, func(i, place int) { own[i] = theirs[place] })
		}
	}
	return nil
}
