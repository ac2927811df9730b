package array_test

import (
	"fmt"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// The fused machine's tests run every kind in the table against its Value, and against differences.
func TestEveryKindInTheTableIsComplete(t *testing.T) {
	factorisations := []*op.Kind{op.Solve, op.Inverse, op.Det, op.LogDet, op.DetSign, op.Cofactors, op.CofactorSlope}
	constants := []*op.Kind{op.Constant, op.Eye, op.Size, op.Detach, op.DetSign}
	for _, kind := range op.Table() {
		for part, has := range map[string]bool{
			"a name":             kind.Name != "",
			"a value":            kind.Value != nil,
			"a rule for axes":    kind.Links != nil,
			"a spelling":         kind.Spell != nil,
			"a lowering":         kind.Lower != nil || slices.Contains(factorisations, kind),
			"a derivative":       kind.Derive != nil || kind.Kinks || slices.Contains(constants, kind),
			"a check of its ids": kind.Check != nil || !kind.IDs,
		} {
			if !has {
				t.Errorf("the op %q lacks %s", kind.Name, part)
			}
		}
	}
}

// gorgonia merges its own nodes if their 32-bit hashes collide.
func TestNodesWithEqualHashesStayApart(t *testing.T) {
	square := func(g *G.ExprGraph, i int) *G.Node {
		return array.Square(G.NewVector(g, G.Float64, G.WithShape(3), G.WithName(fmt.Sprint("x", i))))
	}
	named := map[uint32]int{}
	for i := 0; ; i++ {
		n := square(G.NewGraph(), i) // a large graph is slow to grow
		earlier, collides := named[n.Hashcode()]
		named[n.Hashcode()] = i
		if !collides || node.Children(n)[0].Hashcode() == node.Children(square(G.NewGraph(), earlier))[0].Hashcode() {
			continue
		}
		if other := square(n.Graph(), earlier); other.Hashcode() != n.Hashcode() || other == n {
			t.Errorf("the squares of x%d and x%d should be two nodes with one hash", earlier, i)
		}
		return
	}
}
