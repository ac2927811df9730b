package array_test

import (
	"fmt"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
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

// gorgonia merges its own nodes if their 32-bit hashes collide, as a few of so many will.
func TestNodesWithEqualHashesStayApart(t *testing.T) {
	g := G.NewGraph()
	inputs := make(G.Nodes, 500)
	for i := range inputs {
		inputs[i] = G.NewVector(g, G.Float64, G.WithShape(3), G.WithName(fmt.Sprint("x", i)))
	}
	byHash, collisions := map[uint32]*G.Node{}, 0
	for _, a := range inputs {
		for _, b := range inputs {
			n := array.Mul(a, b)
			if operands := node.Children(n); operands[0] != a || operands[1] != b {
				t.Fatalf("%v·%v came back as %v", a, b, n)
			}
			collisions += basic.OneIf(byHash[n.Hashcode()] != nil)
			byHash[n.Hashcode()] = n
		}
	}
	if collisions == 0 {
		t.Error("no hashes collided, so nothing was tested")
	}
}
