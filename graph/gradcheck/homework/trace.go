package homework

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// A trace is what a run did, statement by statement.
type trace struct {
	statements []*syntax.Node // in the order in which they were first run
	scopes     map[*syntax.Node]map[string]python.Value
	clock      map[*syntax.Node]int32         // the tape's last ID when each was last run
	values     map[*syntax.Node]python.Value  // the first of each expression
	writers    map[*python.Array]*syntax.Node // the statement that made each array, or last wrote to it
	bindings   []binding
}

// A binding is an array that was given a name, as it was just then.
type binding struct {
	name      string
	statement *syntax.Node
	array     *python.Array
	cells     []tape.Cell
}

// traced runs the program again.
func (p *program) traced(d draw) (*run, *trace) {
	t := &trace{clock: map[*syntax.Node]int32{}, scopes: map[*syntax.Node]map[string]python.Value{}, values: map[*syntax.Node]python.Value{}, writers: map[*python.Array]*syntax.Node{}}
	d.prepare = func(m *python.Machine) {
		m.Evaluated = func(n *syntax.Node, v python.Value, s *python.Scope) { t.note(m, n, v, s) }
	}
	r, _ := p.run(d) // a run that stops is traced as far as it goes
	r.prepare = nil
	return r, t
}

func (t *trace) note(m *python.Machine, n *syntax.Node, v python.Value, s *python.Scope) {
	const mostBindings = 5000
	statement := m.Statement
	if t.scopes[statement] == nil {
		t.statements, t.scopes[statement] = append(t.statements, statement), maps.Clone(s.Names)
	}
	t.clock[statement] = m.Last()
	if _, seen := t.values[n]; !seen {
		t.values[n] = v
	}
	a, ok := v.(*python.Array)
	if !ok {
		return
	}
	assigns := statement.Kind == syntax.Assignment && n.To <= statement.At
	if owner := statement.Args; t.writers[a] == nil || n == statement || assigns && owner[0].Kind == syntax.Index && owner[0].Args[0] == n {
		t.writers[a] = statement
	}
	if isNamed(n, statement) && len(t.bindings) < mostBindings {
		work := m.Work
		t.bindings = append(t.bindings, binding{n.Op, statement, a, a.Cells()})
		m.Work = work
	}
}

// gradientName matches the usual names for the gradient of a variable.
var gradientName = regexp.MustCompile(`^(?:d[LJE]_?d|d_?|grad_?|delta_?|g_)(.+)$|^(.+?)_?(?:grad|bar)$`)

// firstWrong returns the first intermediate that feeds a wrong claim, is named as the
// gradient for a forward value, and is no multiple of that.
func (t *trace) firstWrong(r *run, feeding tape.Sources) (first *binding, of string) {
	forward := r.machine.Sources([]tape.Cell{r.loss})
	values := map[string][][]tape.Cell{}
	for _, b := range t.bindings {
		if forward.HasAny(b.cells) {
			values[b.name] = append(values[b.name], b.cells)
		}
	}
	for _, c := range r.claims {
		values[c.of.name] = append(values[c.of.name], c.of.cells)
	}
	var suspects []*binding
	cleared := map[string]bool{}
	for i, b := range t.bindings {
		match := gradientName.FindStringSubmatch(b.name)
		if match == nil || forward.HasAny(b.cells) {
			continue
		}
		r.machine.Work = 0
		final := b.array.Cells()
		partners := slices.DeleteFunc(slices.Clone(values[match[1]+match[2]]), func(cells []tape.Cell) bool { return len(cells) != len(final) })
		isRight := func(of []tape.Cell) bool { return r.isMultiple(b.cells, of) || r.isMultiple(final, of) }
		cleared[b.name] = cleared[b.name] || slices.ContainsFunc(partners, isRight)
		if len(partners) > 0 && feeding.HasAny(final) {
			suspects = append(suspects, &t.bindings[i])
		}
	}
	for _, b := range suspects {
		if !cleared[b.name] {
			match := gradientName.FindStringSubmatch(b.name)
			return b, match[1] + match[2]
		}
	}
	return nil, ""
}

// isMultiple reports whether hand is a multiple of the gradient for some cells. Constants
// among those, such as padding, have no gradient to compare.
func (r *run) isMultiple(hand, of []tape.Cell) bool {
	numbers := tape.Numbers(hand)
	for i, c := range of {
		if c.ID == 0 {
			numbers[i] = 0
		}
	}
	_, ok := multiple(r.gradient.Of(of), numbers)
	return ok
}

// A name is a way to write a value that a statement can see.
type name struct {
	edit.Phrase
	value python.Value
}

// names returns the variables of a statement's scope, and their attributes and entries.
func (t *trace) names(m *python.Machine, statement *syntax.Node) (names []name) {
	const mostEntries = 12
	add := func(text string, v python.Value) {
		names = append(names, name{edit.Phrase{Text: text, Precedence: edit.Atomic}, v})
	}
	scope := t.scopes[statement]
	shortestFirst := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	for _, variable := range slices.SortedFunc(maps.Keys(scope), shortestFirst) {
		add(variable, scope[variable])
		if instance, ok := scope[variable].(*python.Instance); ok {
			for _, attribute := range slices.Sorted(maps.Keys(instance.Attributes)) {
				add(variable+"."+attribute, instance.Attributes[attribute])
			}
		}
	}
	for _, n := range names {
		if d, ok := n.value.(*python.Dict); ok && len(d.Keys) <= mostEntries {
			m.Work = 0
			keys, items, _ := m.Entries(d)
			for i, key := range keys {
				add(n.Text+"["+key+"]", items[i])
			}
		}
	}
	return slices.DeleteFunc(names, func(n name) bool { return strings.HasPrefix(n.Text, "_") })
}

// library returns the name of the one that a statement's arrays are from.
func (t *trace) library(statement *syntax.Node) string {
	name := "np"
	syntax.Walk(statement, func(n *syntax.Node) {
		if a, ok := t.values[n].(*python.Array); ok && a.Torch {
			name = "torch"
		}
	})
	return name
}
