package homework

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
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
	isUnused  func(*python.Array) bool // it reached neither the loss nor a claim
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
		here := slices.Concat(s.counted(2, edit.Removals(at, nil)), s.counted(3, s.swaps(at), edit.Omissions(at)), s.counted(4, edit.Regroupings(at), s.shifts(at), s.axes(at)))
		if !s.feedsLoss { // which could be changed until anything passed
			here = slices.Concat(s.counted(2, s.renamings(at)), here, s.counted(4, s.exchanges(at), edit.Reorderings(at), s.slices(at)),
				s.counted(5, s.wrappings(at)), s.counted(6, s.slopes(at)), s.factors(at))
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

// swaps returns those that NumPy has, and that leave a loss the same kind of function.
func (s *suspect) swaps(at edit.Site) []edit.Edit {
	if s.feedsLoss && edit.IsCall(at.Node) && at.Op != "sum" && at.Op != "mean" || at.Module == "np" && at.Op == "tanh" {
		return nil
	}
	return edit.Swaps(at, nil)
}

// slopes puts the slope of an activation in place of an expression in one array.
func (s *suspect) slopes(at edit.Site) (edits []edit.Edit) {
	var arrays []string
	syntax.Walk(at.Node, func(n *syntax.Node) {
		if _, ok := s.values[n].(*python.Array); ok && (n.Kind == syntax.Name || n.Kind == syntax.Attribute) {
			arrays = append(arrays, n.Text())
		}
	})
	if arrays = slices.Compact(arrays); len(arrays) != 1 || len(at.Args) == 0 || at.Kind == syntax.Attribute || !s.isRead(at) {
		return nil
	}
	for _, slope := range []struct {
		of, format string
		precedence int
	}{
		{"tanh", "1 - %s**2", edit.Adding}, {"the sigmoid", "%s * (1 - %[1]s)", edit.Multiplying},
		{"ReLU", "%s > 0", edit.Loose}, {"abs", s.library + ".sign(%s)", edit.Atomic},
	} {
		p := edit.Phrase{Text: fmt.Sprintf(slope.format, arrays[0]), Precedence: slope.precedence}
		edits = append(edits, edit.New(at.From, fmt.Sprintf("The slope of %s is %s.", slope.of, p.Text), at.ReplacedBy(p)))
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
	_, isList := old.(*python.List)
	if !ok && !isList || isTarget || at.Kind != syntax.Name && at.Kind != syntax.Attribute && at.Kind != syntax.Index && !isSize {
		return nil
	}
	put := func(p edit.Phrase, unlikeliness int) {
		e := edit.New(at.From, fmt.Sprintf("This should be %s, not %s.", p.Text, at.Quote()), at.ReplacedBy(p))
		e.Unlikeliness = unlikeliness
		edits = append(edits, e)
	}
	for _, n := range s.names {
		other, alike := shapeOf(n.value)
		if alike = alike && (slices.Equal(shape, other) || s.misshapen && len(shape) == len(other)); isList {
			_, alike = n.value.(*python.List)
		}
		if alike && n.Text != at.Text() {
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
	n, ok := s.values[at.Node].(python.Number)
	if ok && at.Parent != nil && at.Parent.Op == "**" && len(syntax.Names(at.Node)) == 0 && n.X != math.Trunc(n.X) {
		for _, power := range []float64{n.X - 1, n.X + 1} {
			edits = append(edits, edit.New(at.From, fmt.Sprintf("The power should be %g.", power), at.ReplacedBy(edit.Phrase{Text: fmt.Sprint(power), Precedence: edit.Negating})))
		}
	}
	if !ok || n.X != math.Trunc(n.X) || at.Kind == syntax.Number || at.IsTerm() || at.Parent == nil {
		return edits
	}
	for _, by := range []string{" - 1", " + 1"} {
		p := edit.Phrase{Text: edit.PhraseOf(at.Node).Within(edit.Adding) + by, Precedence: edit.Adding}
		edits = append(edits, edit.New(at.From, fmt.Sprintf("This is off by one: it should be %s.", p.Text), at.ReplacedBy(p)))
	}
	return edits
}

// slices makes one cut from the other end, or pick one element of each row.
func (s *suspect) slices(at edit.Site) []edit.Edit {
	if at.Kind != syntax.Slice || at.Args[2] != nil {
		return nil
	}
	text, why := "", "This cuts from the wrong end."
	switch start, stop := at.Args[0], at.Args[1]; {
	case start != nil && stop == nil:
		text = ":-" + edit.PhraseOf(start).Within(edit.Negating)
	case start == nil && stop != nil && edit.IsNegation(stop):
		text = stop.Args[0].Text() + ":"
	case start == nil && stop == nil && len(at.Parent.Args) == 3:
		text, why = s.library+".arange(len("+at.Parent.Args[0].Text()+"))", "A colon picks whole columns here, and not one element of each row."
	default:
		return nil
	}
	return []edit.Edit{edit.New(at.From, why, edit.Change{From: at.From, To: at.To, Text: text})}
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
func (s *suspect) axes(at edit.Site) []edit.Edit {
	if !edit.IsCall(at.Node) || !slices.Contains([]string{"sum", "mean", "max", "var", "std"}, at.Op) {
		return nil
	}
	return edit.MissingArguments(at, "axis=0", "axis=1", "keepdims=True", "axis=0, keepdims=True", "axis=1, keepdims=True")
}

// size returns how much an edit changes, or counts as changing.
func size(source string, e edit.Edit) int {
	bytes := e.Unlikeliness
	for _, c := range e.Changes {
		bytes += c.Size(source)
	}
	return bytes
}
