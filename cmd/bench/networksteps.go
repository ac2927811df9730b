package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train"
)

// float32Agreement allows for the rounding of ten steps in that type.
const float32Agreement = 2e-5

// keepMemory stops glibc from handing a peer's activations back after every step.
var keepMemory = []string{"MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=1073741824"}

func (b *bench) networks() (all []benchmark) {
	for _, n := range slices.Concat(networks(), otherShapes()) {
		name := fmt.Sprintf("float32 step, %s of %d, batch %d", n.model.Name, n.size, n.rows())
		all = append(all, benchmark{name, func() (row, error) { return b.networkStep(n) }})
	}
	return all
}

func (n network) rows() int { return n.data.X.Shape()[0] }

// fit takes plain steps on the network's one batch.
func (n network) fit(ctx context.Context, steps int) (timing, error) {
	set, err := datasets.FromRows(n.rows(), n.data.X.Float64s(), n.data.Y.Float64s())
	if err != nil {
		return timing{}, err
	}
	set.Target.Levels = n.data.Classes
	run, err := train.Fit(ctx, n.model, set, nil, train.Settings{Float32: true, Batch: n.rows(), Rate: networkRate, Steps: steps, NoHistory: true})
	if err != nil {
		return timing{}, err
	}
	return timing{run.StepTime.Seconds(), run.Train.Loss}, nil
}

func (b *bench) networkStep(n network) (r row, err error) {
	r.agreement = float32Agreement
	check, err := n.fit(b, networkSteps-1)
	if err != nil {
		return r, err
	}
	if r.ours, err = perStep(func(steps int) (timing, error) { return n.fit(b, steps) }); err != nil {
		return r, err
	}
	r.ours.Check = check.Check
	for _, peer := range []string{"PyTorch", "PyTorch, oneDNN", "JAX"} { // each in a process of its own, or their threads would compete
		answer, err := b.runScript("nets.py", keepMemory, map[string]any{"peer": peer, "model": n.model.Name, "rows": n.rows(), "size": n.size})
		if err == nil && answer != nil {
			err = json.Unmarshal(answer, &r.peers)
		}
		if err != nil {
			return r, err
		}
	}
	return r, nil
}
