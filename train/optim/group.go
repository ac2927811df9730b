package optim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// A group is an optimiser with the tensors that it is for.
type group struct {
	Optimizer // nil if they are frozen
	patterns  []string
	chooses   []func(*graph.Tensor) bool // all must agree
	sparse    bool
}

func groupOf(o Optimizer) group {
	if g, ok := o.(group); ok {
		g.patterns, g.chooses = slices.Clip(g.patterns), slices.Clip(g.chooses)
		return g
	}
	if solver, ok := o.(*Solver); ok { // whose Update would leave the weights as they are
		o = *solver
	}
	return group{Optimizer: o}
}

// Only keeps an optimiser to the tensors whose names match any of some patterns, such as
// "blocks.*" or "*.W". A star stands for any text. A pattern that matches nothing is an error.
func Only(o Optimizer, patterns ...string) Optimizer {
	g := groupOf(Where(o, func(t *graph.Tensor) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, t.Name) })
	}))
	g.patterns = append(g.patterns, patterns...)
	return g
}

func matches(pattern, name string) bool {
	start, rest, starred := strings.Cut(pattern, "*")
	name, ok := strings.CutPrefix(name, start)
	for i := 0; ok && starred && i <= len(name); i++ {
		if matches(rest, name[i:]) {
			return true
		}
	}
	return ok && !starred && name == ""
}

// Where keeps an optimiser to the tensors that a function chooses, such as [IsWeight].
func Where(o Optimizer, choose func(*graph.Tensor) bool) Optimizer {
	g := groupOf(o)
	g.chooses = append(g.chooses, choose)
	return g
}

// IsWeight is false for biases and gains, which weight decay usually spares.
func IsWeight(t *graph.Tensor) bool { return t.Role == graph.Weight }

// Freeze keeps the tensors that match any of some patterns from the optimisers that come after it.
func Freeze(patterns ...string) Optimizer { return Only(nil, patterns...) }

// Sparse makes an optimiser move only the rows of an embedding that a batch has used, so that
// a step costs its batch and not the table. The other rows' momentum and decay stand still.
func Sparse(o Optimizer) Optimizer {
	g := groupOf(o)
	g.sparse = true
	return g
}

func (g *group) takes(t *graph.Tensor) bool {
	return !slices.ContainsFunc(g.chooses, func(choose func(*graph.Tensor) bool) bool { return !choose(t) })
}

func (g *group) check(tensors []*graph.Tensor) error {
	if solver, ok := g.Optimizer.(Solver); ok && (g.sparse || solver.New == nil) {
		return fmt.Errorf("a Solver needs a New function, and cannot be sparse: use Sparse with SGD or Adam")
	}
	var names []string
	for _, t := range tensors {
		names = append(names, t.Name)
	}
	for _, pattern := range g.patterns {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) }) {
			return fmt.Errorf("the pattern %q matches no tensor: the names are %s", pattern, basic.ListSome(names))
		}
	}
	return nil
}
