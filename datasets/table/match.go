package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
)

// A matcher plans a set that has a given schema.
type matcher struct {
	schema         datasets.Schema
	optionalTarget bool
	weighted       bool
	columns        []*column // the inputs, and then the target if the file has it
}

// wanted returns the schema's columns, with the target last.
func (m *matcher) wanted() []datasets.Column {
	return append(slices.Clip(m.schema.Inputs), m.schema.Target)
}

// open finds the file's layout, and the schema's columns in it.
func (m *matcher) open(ctx context.Context, r io.Reader, f Format, report *draft) (*stream, *layout, error) {
	if len(m.schema.Inputs) == 0 && m.schema.Target.Name == "" {
		return nil, nil, errors.New("the schema has no columns")
	}
	var names []string
	for _, c := range m.wanted() {
		names = append(names, c.Name)
	}
	f.NA = slices.Concat(m.schema.NA, f.NA)
	in, l, err := open(ctx, r, f, names, report)
	if err != nil {
		return nil, nil, err
	}
	return in, l, m.findColumns(l, append(names, m.addWeights(l, report)...))
}

// addWeights makes the training rows' weights the last input if the file is a test
// set that has them, and then returns their name.
func (m *matcher) addWeights(l *layout, report *draft) (names []string) {
	from := m.schema.WeightsFrom
	if from == nil || m.optionalTarget {
		return nil
	}
	if j, _ := newDirectory(l).find(from.Name); j == absent {
		report.notes.Add("There is no column %s, so each row counts once.", quote(from.Name))
		return nil
	}
	m.schema.Inputs, m.weighted = append(slices.Clip(m.schema.Inputs), *from), true
	return []string{from.Name}
}

func (m *matcher) findColumns(l *layout, names []string) error {
	d := newDirectory(l)
	var lacking []string
	spare := slices.Clone(l.names)
	for i, want := range m.wanted() {
		j, err := d.find(want.Name)
		if err != nil {
			return err
		}
		// Where "x" and "X" are both wanted, neither may stand in for the other.
		if j != absent && (spare[j] == "" || l.names[j] != want.Name && slices.Contains(names, l.names[j])) {
			j = absent
		}
		switch {
		case j != absent:
			m.columns = append(m.columns, &column{name: l.names[j], position: j, isText: len(want.Levels) > 0, trained: want})
			spare[j] = ""
		case i < len(m.schema.Inputs) || !m.optionalTarget:
			lacking = append(lacking, want.Name)
		}
	}
	if len(lacking) > 0 {
		return l.blameEncoding(message.Errorf("the file lacks %s %s, which the training data had; %v",
			plural(len(lacking), "column"), list(lacking, quote), d.suggest(lacking[0], spare)))
	}
	return nil
}

func (m *matcher) read(ctx context.Context, r io.Reader, f Format, report *draft) (*datasets.Set, error) {
	in, l, err := m.open(ctx, r, f, report)
	if err != nil {
		return nil, err
	}
	// A needless prediction for a row of totals does no harm, and a missing one might.
	g, err := readGrid(in, l, m.columns, m.optionalTarget, report)
	if err != nil {
		return nil, err
	}
	if g.rows == 0 && !m.optionalTarget {
		return nil, errNoRows
	}
	p, err := m.plan(report)
	if err != nil {
		return nil, err
	}
	leftOut := p.leaveOutRows(g)
	if leftOut.count == g.rows && !m.optionalTarget {
		return nil, fmt.Errorf("no row is complete, for lack of a usable value in %s: fill it in", list(p.incomplete(), quotedName))
	}
	p.describeGaps(leftOut, report)
	set, err := p.apply(g, report)
	if err != nil || !m.weighted {
		return set, err
	}
	return takeWeights(set)
}

func (m *matcher) plan(report *draft) (*plan, error) {
	p := &plan{target: &encoder{Column: m.schema.Target}, optionalTarget: m.optionalTarget}
	inputs := m.columns[:len(m.schema.Inputs)]
	for _, c := range inputs {
		e, err := trainedEncoder(c, report)
		if err != nil {
			return nil, err
		}
		if words := e.unseen(); len(words) > 0 {
			report.notes.Add("Column %s has %s, which training never saw.", quote(c.name), list(words, quote))
		}
		p.inputs = append(p.inputs, e)
	}
	if len(m.columns) == len(inputs) {
		return p, nil
	}

	target, err := trainedTarget(m.columns[len(inputs)], report)
	switch {
	case err == nil:
		p.target = target
	case m.optionalTarget:
		// A faulty target costs the score, but not the predictions.
		report.TargetIgnored = true
		report.notes.Add("Ignored the target (%v).", err)
	default:
		return nil, err
	}
	return p, nil
}

func trainedEncoder(c *column, report *draft) (*encoder, error) {
	if c.isText {
		return categoryEncoder(c, c.trained), nil
	}
	return numberEncoder(c, c.trained, report, message.Text{})
}

func trainedTarget(c *column, report *draft) (*encoder, error) {
	e, err := trainedEncoder(c, report)
	if err != nil {
		return nil, err
	}
	if words := e.unseen(); len(words) > 0 {
		return nil, c.errorAt(c.usage(words[0]).firstLine, "training never saw the label %s: train on rows of every class", quote(words[0]))
	}
	return e, nil
}
