package fused

import (
	"fmt"

	G "gorgonia.org/gorgonia"
)

// An Evaluator is a machine for the values of several nodes. What they have in
// common is computed once.
type Evaluator struct {
	machine *Machine
	outputs []*value
	numbers [][]float64
}

// NewEvaluator compiles the nodes, which all hold float64s or all hold float32s. It
// leaves the graph's mode as it is.
func NewEvaluator(nodes G.Nodes, opts ...Option) (e *Evaluator, err error) {
	for _, n := range nodes {
		if dtype := n.Dtype(); dtype != nodes[0].Dtype() || dtype != G.Float64 && dtype != G.Float32 {
			return nil, fmt.Errorf("cannot evaluate %s: it holds %v, and the nodes must all hold float64 or all float32", n.Name(), dtype)
		}
	}
	e = &Evaluator{outputs: make([]*value, len(nodes)), numbers: make([][]float64, len(nodes))}
	e.machine, err = newMachine(opts, func(o *options) (*lowering, []*value) {
		l := newLowering(o, nodes)
		for i, n := range nodes {
			e.outputs[i] = l.dense(l.view(n)).of
		}
		return l, e.outputs
	}).compiled()
	return e, err
}

// Run returns the numbers of each node, row by row. The next run reuses their
// memory, which may be an input's, so do not write to it.
func (e *Evaluator) Run() ([][]float64, error) {
	if err := e.machine.RunAll(); err != nil {
		return nil, err
	}
	for i, v := range e.outputs {
		if v.float32s == nil {
			e.numbers[i] = v.float64s
			continue
		}
		e.numbers[i] = e.numbers[i][:0]
		for _, x := range v.float32s {
			e.numbers[i] = append(e.numbers[i], float64(x))
		}
	}
	return e.numbers, nil
}

// Close waits for the evaluator's goroutines to end.
func (e *Evaluator) Close() error { return e.machine.Close() }
