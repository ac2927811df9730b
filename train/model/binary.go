package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// Format 3 is a safetensors file. It has each tensor under its own name, and all the rest
// as the JSON of format 2 under one key of its metadata.
const (
	binaryFormat = 3
	modelKey     = graph.Reserved + "model"
)

// tensorNames lists a binary file's tensors, in the order of the model's weights and state.
type tensorNames struct {
	Weights []string `json:"weights"`
	State   []string `json:"state,omitempty"`
}

// tensors returns the model's. Those of one that cannot be built on a few rows are two vectors.
func (p *Predictor) tensors() (all []safetensors.Tensor, names tensorNames) {
	named, err := p.Tensors()
	for _, t := range named {
		all = append(all, safetensors.Tensor{Name: t.Name, Shape: t.Shape, Data: t.Data()})
		if t.Role == graph.Statistic {
			names.State = append(names.State, t.Name)
		} else {
			names.Weights = append(names.Weights, t.Name)
		}
	}
	if err == nil {
		return all, names
	}
	return []safetensors.Tensor{
		{Name: "weights", Shape: []int{len(p.weights)}, Data: p.weights},
		{Name: "state", Shape: []int{len(p.state)}, Data: p.state},
	}, tensorNames{[]string{"weights"}, []string{"state"}}
}

// narrowed returns the tensors in float32, if that loses nothing.
func narrowed(tensors []safetensors.Tensor) []safetensors.Tensor {
	for _, t := range tensors {
		if slices.ContainsFunc(t.Data.([]float64), func(x float64) bool { return float64(float32(x)) != x }) {
			return tensors
		}
	}
	for i, t := range tensors {
		tensors[i].Data = converted[float32](t.Data.([]float64))
	}
	return tensors
}

// readBinary fills f from a safetensors file, and returns the shapes of its tensors.
func (f *modelFile) readBinary(path string) (shapes map[string][]int, err error) {
	file, err := safetensors.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, ok := file.Metadata[modelKey]
	if !ok {
		return nil, errors.New("it has only tensors, which Params.Load or nn.LoadTorch reads in Go")
	}
	if err := f.decode([]byte(text)); err != nil {
		return nil, err
	}
	if f.Format != binaryFormat || f.Tensors == nil || len(f.Weights)+len(f.State) > 0 {
		return nil, errors.New("its description is not that of a binary file")
	}
	shapes = map[string][]int{}
	for _, e := range file.Entries {
		shapes[e.Name] = e.Shape
	}
	listed := slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Tensors.Weights, f.Tensors.State))))
	if len(listed) != len(shapes) || len(listed) != len(f.Tensors.Weights)+len(f.Tensors.State) {
		return nil, errors.New("its tensors are not those that it lists")
	}
	if f.Weights, err = readAll(file, f.Tensors.Weights); err == nil {
		f.State, err = readAll(file, f.Tensors.State)
	}
	return shapes, err
}

// readAll returns the numbers of some tensors, one after another.
func readAll(file *safetensors.File, names []string) ([]float64, error) {
	ends := []int{0}
	for i, name := range names {
		e, ok := file.Find(name)
		if !ok {
			return nil, fmt.Errorf("its tensor %q is missing", name)
		}
		size := 1
		for _, length := range e.Shape {
			size *= length
		}
		ends = append(ends, ends[i]+size)
	}
	if ends[len(names)] > graph.MaxWeights {
		return nil, fmt.Errorf("it has more than %d weights", graph.MaxWeights)
	}
	numbers := make([]float64, ends[len(names)])
	for i, name := range names {
		e, _ := file.Find(name)
		if err := file.Read(e, numbers[ends[i]:ends[i+1]]); err != nil {
			return nil, err
		}
	}
	if !basic.AllFinite(numbers) {
		return nil, errors.New("some of its numbers are not finite")
	}
	return numbers, nil
}

// checkTensors compares a binary file's names and shapes with those that the model asked for.
func (f *modelFile) checkTensors(p *Predictor, shapes map[string][]int) error {
	if f.Tensors == nil {
		return nil
	}
	tensors, names := p.tensors()
	if !slices.Equal(names.Weights, f.Tensors.Weights) || !slices.Equal(names.State, f.Tensors.State) {
		return fmt.Errorf("its tensors are %s, and the model's are %s", basic.ListSome(f.Tensors.Weights), basic.ListSome(names.Weights))
	}
	for _, t := range tensors {
		if !slices.Equal(t.Shape, shapes[t.Name]) {
			return fmt.Errorf("its %s has the shape %v, and the model's has %v", t.Name, shapes[t.Name], t.Shape)
		}
	}
	return nil
}
