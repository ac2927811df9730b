package homework

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tensors"
)

// A suspect is a statement, with what is needed to edit it.
type suspect struct {
	*syntax.Node
	sites     []edit.Site
	values    map[*syntax.Node]python.Value
	names     []name
	library   string // np or torch
	misshapen bool   // the program's shapes do not fit
	feedsLoss bool
}

// shapeOf returns the shape of an array or a number.
func shapeOf(v python.Value) (shape []int, ok bool) {
	if a, ok := v.(*python.Array); ok {
		return a.Shape, true
	}
	_, ok = v.(python.Number)
	return nil, ok
}

// edits returns those that need no trial to be worked out.
func (s *suspect) edits() []edit.Edit {
	edits := s.counted(2, s.reassignments())
	for _, at := range s.sites {
		here := slices.Concat(
			s.counted(2, s.renamings(at), edit.Removals(at, nil)), s.counted(3, edit.Swaps(at, nil), edit.Omissions(at)),
			s.counted(4, s.exchanges(at), edit.Reorderings(at), edit.Regroupings(at), s.shifts(at), s.otherEnds(at), s.axes(at)))
		if !s.feedsLoss { // to which more could be added until anything passed
			here = slices.Concat(here, s.counted(5, s.wrappings(at)), s.factors(at))
		}
		edits = slices.Concat(edits, here, edit.Everywhere(here, at, s.sites))
	}
	return edits
}

// counted gives some edits one size, since a long name is no less likely a slip than a short one.
func (s *suspect) counted(bytes int, groups ...[]edit.Edit) []edit.Edit {
	edits := slices.Concat(groups...)
	for i, e := range edits {
		edits[i].Unlikeliness += bytes + e.Unlikeliness - size(s.Source, e)
	}
	return edits
}

// reassignments changes what an assignment does with the value that was there.
func (s *suspect) reassignments() (edits []edit.Edit) {
	if s.Kind != syntax.Assignment || len(s.Args) != 2 {
		return nil
	}
	target, value := s.Args[0], s.Args[1]
	put := func(op, why string, more ...edit.Change) {
		edits = append(edits, edit.New(s.At, why, append([]edit.Change{{From: s.At, To: s.At + len(s.Op), Text: op}}, more...)...))
	}
	overwrites := "= overwrites what " + target.Quote() + " had: write %s, since the parts of a gradient add up."
	switch s.Op {
	case "=":
		if edit.IsNegation(value) {
			put("-=", fmt.Sprintf(overwrites, "-="), edit.Change{From: value.From, To: value.Args[0].From})
		} else {
			put("+=", fmt.Sprintf(overwrites, "+="))
		}
		put("-=", "This should be taken from "+target.Quote()+" with -=.")
		put("*=", "This should multiply "+target.Quote()+" with *=.")
	case "+=", "-=":
		put(map[string]string{"+=": "-=", "-=": "+="}[s.Op], "This term has the wrong sign.")
		put("=", "This should replace "+target.Quote()+", not add to it.")
	case "*=", "/=":
		put(map[string]string{"*=": "/=", "/=": "*="}[s.Op], "This should "+map[string]string{"*=": "divide, not multiply.", "/=": "multiply, not divide."}[s.Op])
	}
	whole := func(text, why string) edit.Edit {
		return edit.New(s.At, why, edit.Change{From: s.From, To: s.To, Text: text})
	}
	if s.Op != "=" {
		removal := whole("pass", "This line does not belong: remove it.")
		removal.Removed = value
		edits = append(edits, removal)
	}
	if target.Kind == syntax.Index && s.library == "np" && (s.Op == "+=" || s.Op == "=") {
		index := target.Source[target.At+1 : target.To-1]
		if len(target.Args) > 2 {
			index = "(" + index + ")"
		}
		edits = append(edits, whole(fmt.Sprintf("np.add.at(%s, %s, %s)", target.Args[0].Text(), index, value.Text()),
			"An index that comes up twice counts only once here: np.add.at adds each time."))
	}
	return edits
}

// renamings puts another value of the same shape in place of the one at a site.
func (s *suspect) renamings(at edit.Site) (edits []edit.Edit) {
	old := s.values[at.Node]
	shape, ok := shapeOf(old)
	isSize := at.Op == "len" || at.Op == "size"
	isTarget := s.Kind == syntax.Assignment && at.To < s.At && (at.Parent == s.Node || at.Parent.Kind != syntax.Index && at.Parent.Kind != syntax.Binary || at.From == s.From)
	if !ok || isTarget || at.Kind != syntax.Name && at.Kind != syntax.Attribute && at.Kind != syntax.Index && !isSize {
		return nil
	}
	put := func(p edit.Phrase, unlikeliness int) {
		e := edit.New(at.From, fmt.Sprintf("This should be %s, not %s.", p.Text, at.Quote()), at.ReplacedBy(p))
		e.Unlikeliness = unlikeliness
		edits = append(edits, e)
	}
	for _, n := range s.names {
		if other, ok := shapeOf(n.value); ok && n.Text != at.Text() && (slices.Equal(shape, other) || s.misshapen && len(shape) == len(other)) {
			put(n.Phrase, strings.Count(n.Text, "["))
		}
	}
	if n, ok := old.(python.Number); ok && n.Type == ndarray.Int && at.IsFactor() {
		for _, k := range s.sizes() {
			put(k.Phrase, 3)
		}
	}
	return edits
}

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

// isRead reports whether a site is a value, and not the target of an assignment.
func (s *suspect) isRead(at edit.Site) bool {
	return at.Kind < syntax.Dict && (s.Kind != syntax.Assignment || at.From > s.At)
}

// wrappings applies something to the value at a site.
func (s *suspect) wrappings(at edit.Site) (edits []edit.Edit) {
	shape, known := shapeOf(s.values[at.Node])
	if !known || !s.isRead(at) || at.Kind == syntax.Number || at.Parent != nil && at.Parent.Kind == syntax.Group {
		return nil
	}
	text := edit.Quote(at.Node)
	wrap := func(format, why string) { edits = append(edits, edit.Wrapping(at, format, why)) }
	if at.Least() < edit.Atomic {
		wrap("%s**2", text+" should be squared.")
	}
	if at.IsFactor() || s.Op != "=" && at.Parent == s.Node {
		wrap(s.library+".sqrt(%s)", "This needs the square root of "+text+".")
		wrap(s.library+".sign(%s)", "This needs only the sign of "+text+".")
		wrap(s.library+".tanh(%s)", "This needs tanh of "+text+".")
		wrap(s.library+".exp(%s)", "This needs exp of "+text+".")
	}
	if at.IsFactor() && edit.Precedence(at.Node) == edit.Atomic {
		wrap("(1 - %s)", "This should be 1 - "+text+", not "+text+".")
	}
	switch {
	case len(shape) == 1:
		wrap("%s[:, None]", text+" must be a column here, to go with each row.")
	case len(shape) == 2 && !edit.IsTranspose(at.Node):
		wrap("%s.T", text+" needs a transpose.")
	case len(shape) > 2:
		wrap("%s.swapaxes(-1, -2)", text+" needs a transpose of its last two axes.")
	}
	for axis := range shape {
		if s.misshapen {
			wrap(fmt.Sprintf("%%s.sum(axis=%d)", axis), fmt.Sprintf("%s must be added up along axis %d.", text, axis))
		}
	}
	return edits
}

// shifts moves a count, an index or a power by one.
func (s *suspect) shifts(at edit.Site) (edits []edit.Edit) {
	if n, ok := s.values[at.Node].(python.Number); !ok || n.X != math.Trunc(n.X) || at.Kind == syntax.Number || at.IsTerm() || at.Parent == nil {
		return nil
	}
	for _, by := range []string{" - 1", " + 1"} {
		p := edit.Phrase{Text: edit.PhraseOf(at.Node).Within(edit.Adding) + by, Precedence: edit.Adding}
		edits = append(edits, edit.New(at.From, fmt.Sprintf("This is off by one: it should be %s.", p.Text), at.ReplacedBy(p)))
	}
	return edits
}

// otherEnds makes a slice leave out the first elements and not the last, or the reverse.
func (s *suspect) otherEnds(at edit.Site) []edit.Edit {
	if at.Kind != syntax.Slice || at.Args[2] != nil {
		return nil
	}
	var text string
	switch start, stop := at.Args[0], at.Args[1]; {
	case start != nil && stop == nil:
		text = ":-" + edit.PhraseOf(start).Within(edit.Negating)
	case start == nil && stop != nil && edit.IsNegation(stop):
		text = stop.Args[0].Text() + ":"
	default:
		return nil
	}
	return []edit.Edit{edit.New(at.From, "This cuts from the wrong end.", edit.Change{From: at.From, To: at.To, Text: text})}
}

// exchanges swaps two items of a tuple, two indices or two arguments.
func (s *suspect) exchanges(at edit.Site) (edits []edit.Edit) {
	items := at.Args
	switch at.Kind {
	case syntax.Index, syntax.Method:
		items = items[1:]
	case syntax.Tuple, syntax.List, syntax.Call:
	default:
		return nil
	}
	for j, b := range items {
		for _, a := range items[max(0, j-3):j] {
			edits = append(edits, edit.New(a.From, fmt.Sprintf("%s and %s are in each other's place.", a.Quote(), b.Quote()),
				edit.Change{From: a.From, To: a.To, Text: b.Text()}, edit.Change{From: b.From, To: b.To, Text: a.Text()}))
		}
	}
	return edits
}

// axes gives a reduction an argument that it lacks.
func (s *suspect) axes(at edit.Site) (edits []edit.Edit) {
	if !edit.IsCall(at.Node) || !slices.Contains([]string{"sum", "mean", "max", "var", "std"}, at.Op) {
		return nil
	}
	for _, argument := range []string{"axis=0", "axis=1", "keepdims=True", "axis=0, keepdims=True", "axis=1, keepdims=True"} {
		text := ", " + argument
		if at.Kind == syntax.Method && len(at.Args) == 1 {
			text = argument
		}
		edits = append(edits, edit.New(at.At, "This "+at.Op+" needs "+argument+".", edit.Change{From: at.To - 1, To: at.To - 1, Text: text}))
	}
	return edits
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

// scalings multiplies a term by a number, or adds a multiple of a variable to it, as a penalty does.
func (s *suspect) scalings(variables []claim) (all []scaling) {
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
			if slices.ContainsFunc(variables, func(c claim) bool { return c.of.value == n.value && slices.Equal(c.of.shape, shape) }) {
				all = append(all, addition(at, n.Text), addition(at, s.library+".sign("+n.Text+")"))
			}
		}
	}
	return all
}

func addition(at edit.Site, term string) scaling {
	return scaling{with: func(by float64, constants []edit.Constant) edit.Edit {
		factor := strings.Replace(edit.NameFactor(by, constants).String(), "½", "0.5", 1)
		text := strings.TrimPrefix(factor+" * "+term, "1 * ")
		return edit.New(at.To-1, "The term "+text+" is missing, which comes from a penalty in the loss.", edit.Change{From: at.To, To: at.To, Text: " + " + text})
	}}
}

// size returns how much an edit changes, or counts as changing.
func size(source string, e edit.Edit) int {
	bytes := e.Unlikeliness
	for _, c := range e.Changes {
		bytes += c.Size(source)
	}
	return bytes
}
