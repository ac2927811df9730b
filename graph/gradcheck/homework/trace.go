package homework

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
)

// A trace is what a run did, statement by statement.
type trace struct {
	statements []*syntax.Node // in the order in which they were first finished
	scopes     map[*syntax.Node]map[string]python.Value
	clock      map[*syntax.Node]int32        // the tape's last ID when each was last run
	values     map[*syntax.Node]python.Value // the first of each expression
}

// traced runs the program again.
func (p *program) traced(d draw) (*run, *trace) {
	t := &trace{scopes: map[*syntax.Node]map[string]python.Value{}, clock: map[*syntax.Node]int32{}, values: map[*syntax.Node]python.Value{}}
	finished := map[*syntax.Node]int{}
	d.prepare = func(m *python.Machine) {
		m.Evaluated = func(n *syntax.Node, v python.Value, s *python.Scope) {
			if t.scopes[m.Statement] == nil {
				t.statements, t.scopes[m.Statement] = append(t.statements, m.Statement), maps.Clone(s.Names)
			}
			t.clock[m.Statement] = m.Last()
			if _, seen := t.values[n]; !seen {
				t.values[n], finished[m.Statement] = v, len(t.values)
			}
		}
	}
	r, _ := p.run(d) // a run that stops is traced as far as it goes
	r.prepare = nil
	slices.SortStableFunc(t.statements, func(a, b *syntax.Node) int { return finished[a] - finished[b] })
	return r, t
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
