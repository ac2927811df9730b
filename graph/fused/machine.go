// Package fused is a gorgonia.VM.
package fused

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// An Option configures a machine.
type Option func(*Machine)

// Fixed promises that the inputs will not change.
func Fixed(...*G.Node) Option { return func(*Machine) {} }

// Machine runs a graph.
type Machine struct {
	loss   *G.Node
	params G.Nodes
}

// New compiles a graph.
func New(loss *G.Node, params G.Nodes, _ ...Option) (*Machine, error) {
	return &Machine{loss, params}, nil
}

// RunAll runs the graph.
func (m *Machine) RunAll() (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	memo := map[*G.Node]G.Value{}
	var eval func(n *G.Node) G.Value
	eval = func(n *G.Node) G.Value {
		if v, ok := memo[n]; ok {
			return v
		}
		var args []G.Value
		for it := m.loss.Graph().From(n.ID()); it != nil && it.Next(); {
			args = append(args, eval(it.Node().(*G.Node)))
		}
		if len(args) == 0 {
			return n.Value()
		}
		v, err := n.Op().Do(args...)
		if err != nil {
			panic(err)
		}
		if t, ok := v.(*tensor.Dense); ok {
			v = t.Materialize()
		}
		memo[n] = v
		return v
	}
	for _, p := range m.params {
		g, _ := p.Grad()
		if _, err := G.Copy(g, eval(p.Deriv())); err != nil {
			return err
		}
	}
	return G.UnsafeLet(m.loss, eval(m.loss))
}

// Reset does nothing.
func (m *Machine) Reset() {}

// Close does nothing.
func (m *Machine) Close() error { return nil }
