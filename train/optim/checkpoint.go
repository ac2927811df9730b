package optim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
)

// prefix begins the names that a checkpoint has for one of its loops.
func prefix(loop int) string { return graph.Reserved + "loop" + strconv.Itoa(loop+1) + "." }

func paramsOf(loops []*Loop) (*graph.Params, error) {
	if len(loops) == 0 || slices.ContainsFunc(loops, func(l *Loop) bool { return l.loss.Params() != loops[0].loss.Params() }) {
		return nil, errors.New("a checkpoint is of one or more loops on the same Params: give each Params a file of its own")
	}
	return loops[0].loss.Params(), nil
}

// Save writes a checkpoint of one loop, or of several that train the same Params in turn. It has
// the weights, the running statistics, the state of the noise, and each loop's count of steps and
// optimisers' memory. It is a safetensors file, which [graph.Params.Load] opens too, and it is
// written whole or not at all.
func Save(path string, loops ...*Loop) error {
	params, err := paramsOf(loops)
	if err != nil {
		return err
	}
	var more []safetensors.Tensor
	metadata := map[string]string{}
	for i, l := range loops {
		if l.mover.forgets() {
			return errors.New("gorgonia's solver keeps its state to itself, so the run could not be resumed: use this package's own optimisers, or Params.Save for the weights alone")
		}
		metadata[prefix(i)+"steps"] = strconv.Itoa(l.steps)
		for _, key := range slices.SortedFunc(maps.Keys(l.memory), compareSlots) {
			more = append(more, safetensors.Tensor{Name: prefix(i) + key.name + "." + key.tensor, Shape: params.Find(key.tensor).Shape, Data: l.memory[key]})
		}
	}
	return params.SaveWith(path, more, metadata)
}

func compareSlots(a, b slot) int {
	return cmp.Or(cmp.Compare(a.tensor, b.tensor), cmp.Compare(a.name, b.name))
}

// Resume reads a checkpoint into loops that are made as those were which it was saved from. Given
// the same batches from step [Loop.Steps] on, they then go on bit for bit as those would have.
// If there is no such file, the error is [io/fs.ErrNotExist].
func Resume(path string, loops ...*Loop) error {
	params, err := paramsOf(loops)
	if err != nil {
		return err
	}
	file, err := safetensors.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	saved := make([]Loop, len(loops))
	for i, l := range loops {
		if saved[i], err = l.read(file, prefix(i)); err != nil || file.Metadata[prefix(len(loops))+"steps"] != "" {
			return fmt.Errorf("%s cannot be resumed, since %w: use the loops that it was saved from, or Params.Load for the weights alone", path, cmp.Or(err, errors.New("it has more loops")))
		}
	}
	if err := params.LoadFrom(file, path); err != nil {
		return err
	}
	for i, l := range loops {
		l.steps, l.memory = saved[i].steps, saved[i].memory
		l.start()
	}
	return nil
}

// read returns the steps and the memory that a file has for l.
func (l *Loop) read(file *safetensors.File, prefix string) (saved Loop, err error) {
	if saved.steps, err = strconv.Atoi(file.Metadata[prefix+"steps"]); err != nil || saved.steps < 0 {
		return saved, errors.New("it is no checkpoint of so many loops")
	}
	saved.memory = map[slot]any{}
	known, found := l.rememberedNames(), map[string][]string{}
	for _, e := range file.Entries {
		rest, ok := strings.CutPrefix(e.Name, prefix)
		if !ok {
			continue
		}
		name, tensor, _ := strings.Cut(rest, ".")
		if weights, ok := file.Find(tensor); !ok || !slices.Equal(weights.Shape, e.Shape) {
			return saved, fmt.Errorf("its %s of %s is from another model", name, tensor)
		}
		found[tensor] = append(found[tensor], name)
		saved.memory[slot{tensor, name}] = l.loss.Params().Memory(e.Shape)
		if err := file.Read(e, saved.memory[slot{tensor, name}]); err != nil {
			return saved, err
		}
	}
	for _, tensor := range slices.Sorted(maps.Keys(found)) {
		slices.Sort(found[tensor])
		if !slices.ContainsFunc(known, func(names []string) bool { return slices.Equal(names, found[tensor]) }) {
			return saved, fmt.Errorf("what it remembers of %s (%s) is from another optimiser", tensor, strings.Join(found[tensor], ", "))
		}
	}
	if len(slices.Concat(known...)) > 0 && len(found) == 0 && saved.steps > 0 {
		return saved, errors.New("it is from an optimiser that remembers nothing")
	}
	return saved, nil
}

// rememberedNames returns, for each optimiser, the sorted names of what it carries from step to step.
func (l *Loop) rememberedNames() (all [][]string) {
	for _, g := range l.groups {
		if s := (&Step{Sparse: g.sparse}); g.Optimizer != nil {
			s.record(g.Optimizer, 0)
			var names []string
			for _, r := range s.remembered {
				if slices.Contains(s.tape.Remembered(), r.value) {
					names = append(names, r.name)
				}
			}
			all = append(all, slices.Sorted(slices.Values(names)))
		}
	}
	return all
}
