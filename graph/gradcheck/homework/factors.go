package homework

import (
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tensors"
)

// sizes returns the lengths and the sizes of the arrays that the statement uses.
func (s *suspect) sizes() (sizes []edit.Constant) {
	add := func(value int, format string, args ...any) {
		p := edit.Phrase{Text: fmt.Sprintf(format, args...), Precedence: edit.Atomic}
		if value > 1 && !slices.ContainsFunc(sizes, func(k edit.Constant) bool { return k.Value == float64(value) }) {
			sizes = append(sizes, edit.Constant{Phrase: p, Value: float64(value)})
		}
	}
	used := slices.DeleteFunc(slices.Clone(s.names), func(n name) bool { return !strings.Contains(s.Text(), n.Text) })
	for _, n := range append(used, s.names...) {
		if a, ok := n.value.(*python.Array); ok {
			for axis, length := range a.Shape {
				add(length, "%s.shape[%d]", n.Text, axis)
			}
			add(a.Size(), map[bool]string{false: "%s.size", true: "%s.numel()"}[a.Torch], n.Text)
		}
	}
	return sizes
}

// constants returns lists of the numbers that a factor may be written with. Where several
// are equal, the lists differ in which they keep.
func (s *suspect) constants() [][]edit.Constant {
	var named []edit.Constant
	for _, n := range s.names {
		if x, ok := n.value.(python.Number); ok && !x.Drawn && x.X > 0 && x.X != 1 {
			named = append(named, edit.Constant{Phrase: n.Phrase, Value: x.X})
		}
	}
	reversed, sizes := slices.Clone(named), s.sizes()
	slices.Reverse(reversed)
	return [][]edit.Constant{distinct(named, sizes), distinct(reversed, sizes), distinct(sizes, named)}
}

func distinct(first, second []edit.Constant) (constants []edit.Constant) {
	const most = 30
	for _, k := range slices.Concat(first, second) {
		if !slices.ContainsFunc(constants, func(other edit.Constant) bool { return other.Value == k.Value }) {
			constants = append(constants, k)
		}
	}
	return constants[:min(len(constants), most)]
}

// isProduct reports whether a site is a whole term, made of floats.
func (s *suspect) isProduct(at edit.Site) bool {
	switch v := s.values[at.Node].(type) {
	case python.Number:
		if v.Type != ndarray.Float && at.Parent != s.Node {
			return false
		}
	case *python.Array:
	default:
		return false
	}
	isOperand := at.Parent != nil && edit.IsCall(at.Parent) && at.Kind != syntax.Binary
	return s.isRead(at) && at.IsProduct() && edit.Precedence(at.Node) > edit.Adding && !isOperand && (at.Parent == nil || at.Parent.Kind != syntax.Index)
}

// factors multiplies a term by an array, or by the slope of an activation at one.
func (s *suspect) factors(at edit.Site) (edits []edit.Edit) {
	shape, _ := shapeOf(s.values[at.Node])
	if !s.isProduct(at) && (at.Kind != syntax.Group || at.IsFactor() || shape == nil) {
		return nil
	}
	for _, n := range s.names {
		other, ok := shapeOf(n.value)
		if both, fits := tensors.Broadcast(shape, other); !ok || !fits || !slices.Equal(both, shape) || len(other) == 0 && !varies(n.value) {
			continue
		}
		for _, factor := range []string{"* %s", "/ %s", "* (%s > 0)", "* (1 - %s)", "* (1 - %s**2)", "* %s * (1 - %[1]s)"} {
			factor = fmt.Sprintf(factor, n.Text)
			why := map[byte]string{'*': "The factor %s is missing.", '/': "A division by %s is missing."}[factor[0]]
			p := edit.Phrase{Text: edit.PhraseOf(at.Node).Within(edit.Multiplying) + " " + factor, Precedence: edit.Multiplying}
			edits = append(edits, edit.New(at.From, fmt.Sprintf(why, factor[2:]), at.ReplacedBy(p)))
		}
	}
	return edits
}

// isPenalty reports whether a term has a variable of the loss in it, and no other array.
func (s *suspect) isPenalty(term *syntax.Node, variables []claim) bool {
	own, others := 0, 0
	syntax.Walk(term, func(n *syntax.Node) {
		if a, ok := s.values[n].(*python.Array); ok && (n.Kind == syntax.Name || n.Kind == syntax.Attribute || n.Kind == syntax.Index) {
			isOwn := slices.ContainsFunc(variables, func(c claim) bool { b, ok := c.of.value.(*python.Array); return ok && a.Shares(b) })
			own, others = own+basic.OneIf(isOwn), others+basic.OneIf(!isOwn)
		}
	})
	return own > 0 && others == 0
}

func varies(v python.Value) bool {
	n, ok := v.(python.Number)
	return !ok || n.ID != 0 && n.Type == ndarray.Float
}

// A scaling is an edit with a number in it that is yet to be found. At neutral it changes nothing.
type scaling struct {
	with    func(number float64, constants []edit.Constant) edit.Edit
	neutral float64
}

// scalings multiplies a term by a number, or adds a multiple of something to it: a variable,
// as a penalty does, or a value that was computed and never used.
func (s *suspect) scalings(r *run) (all []scaling) {
	for _, at := range s.sites {
		if s.isProduct(at) {
			all = append(all, scaling{func(by float64, constants []edit.Constant) edit.Edit {
				return edit.Rescaling(at, edit.Quote(at.Node), by, constants)
			}, 1})
		}
		shape, ok := shapeOf(s.values[at.Node])
		if !ok || !s.isRead(at) || at.Parent != s.Node && (at.Parent == nil || at.Parent.Kind != syntax.Tuple) || s.Op == "*=" || s.Op == "/=" {
			continue
		}
		for _, n := range s.names {
			const penalty = ", which comes from a penalty in the loss"
			switch a, _ := n.value.(*python.Array); {
			case a == nil || s.feedsLoss:
			case slices.ContainsFunc(r.claims, func(c claim) bool { return c.of.value == n.value && slices.Equal(c.of.shape, shape) }):
				all = append(all, addition(at, n.Text, penalty), addition(at, s.library+".sign("+n.Text+")", penalty))
			case s.isUnused(a):
				all = append(all, addition(at, n.Text, ": "+n.Text+" is computed and never used"))
			}
		}
	}
	return all
}

func addition(at edit.Site, term, why string) scaling {
	return scaling{with: func(by float64, constants []edit.Constant) edit.Edit {
		factor := strings.Replace(edit.NameFactor(by, constants).String(), "½", "0.5", 1)
		text := strings.TrimPrefix(factor+" * "+term, "1 * ")
		return edit.New(at.To-1, "The term "+text+" is missing"+why+".", edit.Change{From: at.To, To: at.To, Text: " + " + text})
	}}
}
