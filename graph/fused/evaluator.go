package fused

import (
	"fmt"

	G "gorgonia.org/gorgonia"
)

// An Evaluator is a machine for the values of several nodes. What they have in
// common is computed once.
type Evaluator struct {
	machine *Machine
	outputs []func() []float64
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
	e = &Evaluator{outputs: make([]func() []float64, len(nodes)), numbers: make([][]float64, len(nodes))}
	e.machine, err = newMachine(opts, func(m *Machine) *lowering {
		l := m.newLowering(nodes)
		for i, n := range nodes {
			e.outputs[i] = l.OutputNumbers(l.array(n))
		}
		return l
	}).compiled()
	return e, err
}

// Run returns the numbers of each node, row by row. The next run reuses their
// memory, which may be an input's, so do not write to it.
func (e *Evaluator) Run() ([][]float64, error) {
	if err := e.machine.RunAll(); err != nil {
		return nil, err
	}
	for i, output := range e.outputs {
		e.numbers[i] = output()
	}
	return e.numbers, nil
}

// Close waits for the evaluator's goroutines to end.
func (e *Evaluator) Close() error { return e.machine.Close() }
