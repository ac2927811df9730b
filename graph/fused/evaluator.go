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

// NewEvaluator compiles the nodes, which hold float64s.
func NewEvaluator(nodes G.Nodes, opts ...Option) (*Evaluator, error) {
	e := &Evaluator{numbers: make([][]float64, len(nodes))}
	var err error
	e.machine, err = compile(opts, func(l *lowering) ([]*value, []step, error) {
		for _, n := range nodes {
			if n.Dtype() != G.Float64 {
				return nil, nil, fmt.Errorf("cannot evaluate %s: it holds %v, not float64", n.Name(), n.Dtype())
			}
			e.outputs = append(e.outputs, l.result(n))
		}
		return e.outputs, nil, nil
	})
	return e, err
}

// Run returns the numbers of each node, row by row. The next run reuses their
// memory, which may be an input's, so do not write to it.
func (e *Evaluator) Run() ([][]float64, error) {
	if err := e.machine.RunAll(); err != nil {
		return nil, err
	}
	for i, v := range e.outputs {
		e.numbers[i] = floats(v.boxed)
	}
	return e.numbers, nil
}

// Close waits for the evaluator's goroutines to end.
func (e *Evaluator) Close() error { return e.machine.Close() }
