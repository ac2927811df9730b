package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// A chooser plans a training set from the options and what the columns hold.
type chooser struct {
	Options
	layout *layout
	target *column
	inputs []*column
}

func (ch *chooser) expected() []string {
	return slices.Concat([]string{ch.Target}, ch.Features, ch.Drop, ch.Categorical)
}

func (ch *chooser) columns(l *layout) ([]*column, error) {
	ch.layout = l
	if len(l.names) < 2 {
		return nil, errors.New("found only one column, but a fit needs an input and a target: check --separator")
	}
	d := newDirectory(l)
	var err error
	find := func(flag string, names ...string) (positions []int) {
		for _, name := range names {
			j, failure := d.findOption(flag, name)
			if err == nil {
				err = failure
			}
			if !slices.Contains(positions, j) {
				positions = append(positions, j)
			}
		}
		return positions
	}
	features, drop, categorical := find("--features", ch.Features...), find("--drop", ch.Drop...), find("--categorical", ch.Categorical...)
	target := len(l.names) - 1
	for target > 0 && slices.Contains(drop, target) {
		target--
	}
	if ch.Target != "" {
		target = find("--target", ch.Target)[0]
	}
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(drop, target):
		return nil, fmt.Errorf("%s is the target, so it cannot be in --drop", quote(l.names[target]))
	case slices.Contains(features, target):
		return nil, fmt.Errorf("%s is the target, so it cannot be in --features: choose another with --target", quote(l.names[target]))
	}
	if len(features) == 0 {
		for j := range l.names {
			features = append(features, j)
		}
	}

	newColumn := func(j int) *column {
		return &column{name: l.names[j], position: j, text: slices.Contains(categorical, j)}
	}
	ch.target = newColumn(target)
	for _, j := range features {
		if j != target && !slices.Contains(drop, j) {
			ch.inputs = append(ch.inputs, newColumn(j))
		}
	}
	return append(slices.Clip(ch.inputs), ch.target), nil
}

// findOption finds a column that the user gave by name or by position.
func (d directory) findOption(flag, name string) (int, error) {
	j, err := d.find(name)
	if j != absent || err != nil {
		return j, err
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(d.names) {
		return n - 1, nil
	}
	return absent, fmt.Errorf("%s: no column is named %s; %s", flag, quote(clean([]byte(name))), d.suggest(name, d.names))
}

func (ch *chooser) plan(g *grid, report *Report) (p plan, err error) {
	if g.rows == 0 {
		return p, errNoRows
	}
	if p.target, err = ch.targetField(g, report); err != nil {
		return p, err
	}
	var reasons []string
	leftOut := map[string][]string{}
	for _, c := range ch.inputs {
		kind, reason := g.classify(c)
		if kind == numeric && len(ch.Features) == 0 {
			if reason = g.identifies(c, ch.layout.unnamed(c.position)); reason != "" {
				kind = useless
			}
		}
		var f field
		switch {
		case kind == numeric:
			f, err = numericField(c, report, ", or pass the column to --categorical or --drop")
		case kind == categorical:
			f, err = g.categoryField(c, ch.Intercept, report)
		case len(ch.Features) > 0:
			err = fmt.Errorf("column %s cannot be a feature (%s): take it out of --features, or pass it to --categorical", quote(c.name), reason)
		default:
			if leftOut[reason] == nil {
				reasons = append(reasons, reason)
			}
			leftOut[reason] = append(leftOut[reason], c.name)
			continue
		}
		if err != nil {
			return p, err
		}
		p.inputs = append(p.inputs, f)
	}
	for _, reason := range reasons {
		report.notef("Left out %s %s: %s.", plural(len(leftOut[reason]), "column"), list(leftOut[reason], quote), reason)
	}
	switch {
	case len(ch.inputs) == 0:
		return p, errors.New("no column is left to use as an input: take one out of --drop")
	case len(p.inputs) == 0:
		why := list(reasons, func(reason string) string { return list(leftOut[reason], quote) + ": " + reason })
		return p, fmt.Errorf("no column is left to use as an input (%s): add one, or pass --categorical", why)
	}
	p.ownLevels = true
	return p, distinctNames(append(slices.Clip(p.inputs), p.target))
}

func (ch *chooser) targetField(g *grid, report *Report) (field, error) {
	c := ch.target
	const cure = "choose another with --target"
	switch kind, reason := g.classify(c); {
	case kind == numeric:
		return numericField(c, report, "")
	case c.words+c.numbers == 0:
		return field{}, fmt.Errorf("the target %s is empty: %s", quote(c.name), cure)
	case !ch.Labels && mostly(c.vocab.words, quantityPattern):
		return field{}, c.errorAt(c.uses[0].firstLine, "%s is not a plain number: remove the units from the target", quote(c.vocab.words[0]))
	case !ch.Labels:
		return field{}, fmt.Errorf("the target %s holds text, such as %s on line %d: %s, or use --model logistic or softmax",
			quote(c.name), quote(c.vocab.words[0]), c.uses[0].firstLine, cure)
	case kind == useless && len(c.vocab.words) > fewLevels && (c.vocab.overflows() || 2*len(c.vocab.words) > c.words):
		return field{}, fmt.Errorf("the target %s does not hold classes (%s): %s", quote(c.name), reason, cure)
	}
	return g.categoryField(c, false, report)
}

// distinctNames makes sure that another file can be matched to the fields.
func distinctNames(fields []field) error {
	seen := map[string]int{}
	for _, f := range fields {
		if j, ok := seen[f.Name]; ok {
			a, b := min(j, f.source.position)+1, max(j, f.source.position)+1
			return fmt.Errorf("columns %d and %d are both named %s: rename one, or pass --drop %d", a, b, quote(f.Name), b)
		}
		seen[f.Name] = f.source.position
	}
	return nil
}
