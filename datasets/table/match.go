package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/datasets"
)

// A matcher plans a set that has a given schema.
type matcher struct {
	schema         datasets.Schema
	optionalTarget bool
	inputs         []*column
	target         *column // nil if the file lacks it
}

// wanted returns the schema's columns, with the target last.
func (m *matcher) wanted() []datasets.Column {
	return append(slices.Clip(m.schema.Inputs), m.schema.Target)
}

func (m *matcher) expected() []string {
	var names []string
	for _, c := range m.wanted() {
		names = append(names, c.Name)
	}
	return names
}

func (m *matcher) columns(l *layout) ([]*column, error) {
	if len(m.schema.Features()) == 0 {
		return nil, errors.New("the schema has no features")
	}
	d, names := newDirectory(l), m.expected()
	var (
		columns []*column
		lacking []string
	)
	spare := slices.Clone(l.names)
	for i, want := range m.wanted() {
		j, err := d.find(want.Name)
		if err != nil {
			return nil, err
		}
		// Where "x" and "X" are both wanted, neither may stand in for the other.
		if j != absent && (spare[j] == "" || l.names[j] != want.Name && slices.Contains(names, l.names[j])) {
			j = absent
		}
		switch {
		case j != absent:
			columns = append(columns, &column{name: l.names[j], position: j, text: len(want.Levels) > 0, known: want.Levels})
			spare[j] = ""
		case i < len(m.schema.Inputs) || !m.optionalTarget:
			lacking = append(lacking, want.Name)
		}
	}
	if len(lacking) > 0 {
		return nil, fmt.Errorf("the file lacks %s %s, which the training data had; %s",
			plural(len(lacking), "column"), list(lacking, quote), d.suggest(lacking[0], spare))
	}
	m.inputs = columns[:len(m.schema.Inputs)]
	if len(columns) > len(m.inputs) {
		m.target = columns[len(m.inputs)]
	}
	return columns, nil
}

func (m *matcher) plan(g *grid, report *Report) (plan, error) {
	p := plan{target: field{Column: m.schema.Target}, optionalTarget: m.optionalTarget}
	if g.rows == 0 && !m.optionalTarget {
		return p, errNoRows
	}
	for i, c := range m.inputs {
		f, err := matchField(c, m.schema.Inputs[i], report)
		if err != nil {
			return p, err
		}
		if words := f.unseenWords(); len(words) > 0 {
			report.notef("Column %s has %s, which training never saw.", quote(c.name), list(words, func(i int) string { return quote(c.vocab.words[i]) }))
		}
		p.inputs = append(p.inputs, f)
	}
	if m.target == nil {
		return p, nil
	}

	c := m.target
	f, err := matchField(c, m.schema.Target, report)
	if words := f.unseenWords(); len(words) > 0 {
		err = c.errorAt(c.uses[words[0]].firstLine, "training never saw the label %s: train on rows of every class", quote(c.vocab.words[words[0]]))
	}
	switch {
	case err == nil:
		p.target = f
	case m.optionalTarget:
		// A faulty target costs the score, but not the predictions.
		report.notef("Ignored the target (%v).", err)
	default:
		return p, err
	}
	return p, nil
}

func matchField(c *column, to datasets.Column, report *Report) (field, error) {
	if len(to.Levels) > 0 {
		return matchLevels(c, to), nil
	}
	f, err := numericField(c, report, "")
	f.Name = to.Name
	return f, err
}
