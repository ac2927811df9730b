package node

import (
	"errors"
	"fmt"
	"math"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
)

// gorgonia builds some graphs that do not compute what was asked for, on any machine. This
// file repairs or refuses those that leave a trace.

// wrongGradient returns, if n has one of the ops whose gradient gorgonia gets wrong, its
// name and that of the function to use.
func wrongGradient(n *G.Node) (name, cure string) {
	if _, own := op.Of(n); own {
		return "", ""
	}
	switch o := Decode(n); {
	case o.Kind == op.ReciprocalSqrt:
		return "InverseSqrt", "array.Pow(x, -0.5)"
	case o.Kind == op.Log2:
		return "Log2", "array.Log2"
	case o.Kind == op.Contract && len(o.Axes) == 0:
		return "OuterProd", "array.Outer"
	}
	return "", ""
}

// Repair gives the table's derivative to each of the nodes whose gradient gorgonia would get
// wrong. That includes its Max, which gives each tie the whole gradient.
func Repair(nodes G.Nodes) {
	for _, n := range nodes {
		if name, _ := wrongGradient(n); name != "" || typeName(n) == "maxOp" && !IsForeign(n) {
			*opOf(n) = Decode(n).Symbolic(n.Dtype())
		}
	}
}

// Check refuses outputs that are made of a node that gorgonia has built wrongly.
func Check(outputs ...*G.Node) error {
	for _, n := range Sorted(outputs...) {
		if err := check(n); err != nil {
			return err
		}
	}
	return nil
}

// CheckModel is like Check, for a graph that is yet to be differentiated. It also refuses the
// nodes that may be right, but look just as they would if they were wrong.
func CheckModel(prediction, loss *G.Node) error {
	nodes := Sorted(prediction, loss)
	for _, n := range nodes {
		switch typeName(n) {
		case "constantTensor": // it compares them as they are printed
			if printed := fmt.Sprint(n.Value()); strings.Contains(printed, "...") || strings.Contains(printed, "⋮") {
				return errors.New("gorgonia takes a large NewConstant for any other that differs only in the middle: use Scope.Input or array.Constant")
			}
		case "softmaxOp": // its hash is that of its logarithm, into which Log turns the node itself
			uses := basic.OneIf(n == prediction)
			for _, user := range nodes {
				uses += occurrences(Children(user), n)
			}
			if reused(n.Graph(), n) || Decode(n).Kind == op.LogSoftmax && uses > 1 {
				return errors.New("gorgonia makes one node of a SoftMax and its logarithm, so a model cannot use both: use array.Softmax and array.LogSoftmax")
			}
		}
		if err := check(n); err != nil {
			return err
		}
	}
	return nil
}

func check(n *G.Node) error {
	if _, own := op.Of(n); own {
		return nil
	}
	if name, cure := wrongGradient(n); name != "" && n.Deriv() != nil {
		return fmt.Errorf("gorgonia's gradient of %s is wrong: use %s in its place", name, cure)
	}
	switch typeName(n) {
	case "sliceOp":
		return sliceOf(n).check()
	case "avgPoolOp":
		return errors.New("gorgonia's AveragePool2D divides by the image's width, and not by the window's size: use array.MeanPool")
	case "randomOp":
		if occurrences(*leavesOf(n.Graph()), n) > 1 {
			return errors.New("gorgonia has merged two random nodes of one shape, so that they draw the same numbers: slice one larger node, or use Scope.Noise in a model")
		}
	case "elemUnaryOp":
		if isLogSumExp(n) {
			return errors.New("gorgonia's LogSumExp adds the maximum before it takes the logarithm: use array.LogSumExp")
		}
	case "elemBinOp":
		if isOddNorm(n) {
			return errors.New("gorgonia's Norm of an odd order takes no absolute value: use array.Norm, or array.Pow if the signs are meant")
		}
	}
	return nil
}

func (s slice) check() error {
	const hashed = 256 // gorgonia keeps one byte of each bound
	aim, b := *s.aim, s.bounds()
	switch {
	case aim != nil && max(aim.Start(), aim.End(), aim.Step()) >= hashed:
		return fmt.Errorf("a slice of %s has the bounds %d:%d, and from %d on gorgonia takes slices for others that they are not: use array.Slice",
			s.source.Name(), aim.Start(), aim.End(), hashed)
	case s.count < basic.CeilDiv(b.end-b.start, b.step):
		return fmt.Errorf("gorgonia's slice %d:%d:%d of %s drops its last element: use array.Slice", b.start, b.end, b.step, s.source.Name())
	}
	return nil
}

// inside returns what some of gorgonia's ops, each the first operand of the one before, are
// applied to, or nil if n is made otherwise.
func inside(n *G.Node, kinds ...*op.Kind) *G.Node {
	for _, kind := range kinds {
		if n == nil || typeName(n) == "" || Decode(n).Kind != kind {
			return nil
		}
		n = Children(n)[0]
	}
	return n
}

// isLogSumExp reports whether n is log(sum(exp(x − m)) + m), where m is a maximum.
func isLogSumExp(n *G.Node) bool {
	shifted := inside(n, op.Log, op.Add, op.Sum, op.Exp)
	if inside(shifted, op.Sub) == nil {
		return false
	}
	shift := Children(shifted)[1]
	return Decode(shift).Kind == op.Max && Children(Children(n)[0])[1] == shift
}

// isOddNorm reports whether n is sum(xᵖ)^(1/p) for an odd p, and an x that is no absolute value.
func isOddNorm(n *G.Node) bool {
	x := inside(n, op.Pow, op.Sum, op.Pow)
	if x == nil || Decode(x).Kind == op.Abs {
		return false
	}
	p, _ := op.NumberOf(Children(inside(n, op.Pow, op.Sum))[1])
	root, _ := op.NumberOf(Children(n)[1])
	return math.Mod(p, 2) == 1 && float32(root) == float32(1/p)
}
