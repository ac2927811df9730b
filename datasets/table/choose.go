package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
)

// ErrErrorBars is wrapped by the error for a target with cells such as 0.063 ± 0.004.
var ErrErrorBars = errors.New("split the column in two, the values and their error bars")

// A chooser plans a training set from the options and what the columns hold.
type chooser struct {
	Options
	target  *column
	weights *column // nil without any
	inputs  []*column
}

func (ch *chooser) read(ctx context.Context, r io.Reader, f Format, report *draft) (*datasets.Set, error) {
	expected := slices.Concat([]string{ch.Target, ch.Weights}, ch.Features, ch.Drop, ch.Categorical)
	in, l, err := open(ctx, r, f, expected, report)
	if err != nil {
		return nil, err
	}
	if err := ch.findColumns(l); err != nil {
		return nil, err
	}
	columns := append(slices.Clip(ch.inputs), ch.target)
	if ch.weights != nil {
		columns = append(columns, ch.weights)
	}
	g, err := readGrid(in, l, columns, false, report)
	if err != nil {
		return nil, err
	}
	p, err := ch.plan(g, report)
	if err != nil {
		return nil, err
	}
	if err := p.learn(g, report); err != nil {
		return nil, err
	}
	set, err := p.apply(g, report)
	if err == nil && ch.weights != nil {
		set, err = takeWeights(set)
	}
	if err == nil && set.Cols() == 0 && ch.Pick == nil {
		return nil, errors.New("no input varies across the complete rows: add rows or columns")
	}
	return set, err
}

func (ch *chooser) findColumns(l *layout) error {
	if len(l.names) < 2 && ch.Pick == nil {
		return message.Errorf("found only one column, but a fit needs an input and a target: check Format.Separator")
	}
	pickedNames, err := ch.pick(l)
	if err != nil {
		return err
	}
	d := newDirectory(l)
	find := func(option message.Text, names ...string) []int {
		positions, failure := d.findAll(option, names...)
		err = cmp.Or(err, failure)
		return positions
	}
	picked := find(message.New("Options.Features"), pickedNames...)
	features := find(message.New("Options.Features"), ch.Features...)
	drop := find(message.New("Options.Drop"), ch.Drop...)
	categorical := find(message.New("Options.Categorical"), ch.Categorical...)
	weights := absent
	if ch.Weights != "" {
		weights = cmp.Or(find(message.New("Options.Weights"), ch.Weights)...)
	}
	target := len(l.names) - 1
	for target > 0 && (slices.Contains(drop, target) || slices.Contains(picked, target) || target == weights) {
		target--
	}
	if ch.Target != "" {
		target = cmp.Or(find(message.New("Options.Target"), ch.Target)...)
	}
	switch {
	case err != nil:
		return err
	case weights == target, slices.Contains(picked, weights), slices.Contains(features, weights), slices.Contains(categorical, weights):
		return message.Errorf("%s is Options.Weights, so it can be neither the target nor an input", quote(l.names[weights]))
	case slices.Contains(drop, target):
		return message.Errorf("%s is the target, so it cannot be in Options.Drop", quote(l.names[target]))
	case slices.Contains(features, target):
		return message.Errorf("%s is the target, so it cannot be in Options.Features: choose another with Options.Target", quote(l.names[target]))
	case slices.Contains(picked, target):
		return message.Errorf("%s is the target, so it cannot also be an input: choose another with Options.Target", quote(l.names[target]))
	}
	if len(features) == 0 && (ch.Pick == nil || ch.Rest) {
		for j := range l.names {
			features = append(features, j)
		}
	}
	features = slices.DeleteFunc(features, func(j int) bool { return j == target || j == weights || slices.Contains(drop, j) })
	for _, j := range picked {
		if !slices.Contains(features, j) {
			features = append(features, j)
		}
	}

	newColumn := func(j int) *column {
		c := &column{name: l.names[j], position: j, isText: slices.Contains(categorical, j), isPicked: slices.Contains(picked, j)}
		if ch.Pick != nil && (c.isPicked || j == target || j == weights) {
			c.name = d.uniqueName(j)
		}
		return c
	}
	ch.target = newColumn(target)
	ch.target.isTarget = true
	if weights != absent {
		ch.weights = newColumn(weights)
	}
	for _, j := range features {
		ch.inputs = append(ch.inputs, newColumn(j))
	}
	if len(ch.inputs) == 0 && ch.Pick == nil {
		return message.Errorf("no column is left to use as an input: take one out of Options.Drop")
	}
	return nil
}

// pick calls Pick, if there is one. It applies the target and returns the inputs.
func (ch *chooser) pick(l *layout) ([]string, error) {
	if ch.Pick == nil {
		return nil, nil
	}
	target, inputs, err := ch.Pick(slices.Clone(l.names))
	if err != nil {
		return nil, l.blameEncoding(err)
	}
	ch.Target = cmp.Or(target, ch.Target)
	if !ch.Rest {
		ch.Features = nil
	}
	return inputs, nil
}

func (ch *chooser) plan(g *grid, report *draft) (*plan, error) {
	if g.rows == 0 {
		return nil, errNoRows
	}
	target, err := ch.targetEncoder(g, report)
	if err != nil {
		return nil, err
	}
	p := &plan{target: target}
	var unused unusedColumns
	leading := true
	for _, c := range ch.inputs {
		kind, reason := g.classify(c)
		named := c.isPicked || len(ch.Features) > 0
		if !named && !c.isText && reason != noValues {
			if labels := g.labelsRows(c, leading); labels != "" {
				kind, reason = useless, labels
			}
		}
		if c.hasCodes = kind == numeric && !c.isPicked && g.holdsCodes(c); c.hasCodes && g.codesAreLevels(c, named, report) {
			kind = categorical
		}
		if kind == numeric {
			g.remarkOnName(c, leading && !named)
		}
		leading = leading && (reason == rowNames || doubtfulName.MatchString(c.name))

		var e *encoder
		switch {
		case kind == numeric && (c.isPicked || !g.isTickBox(c)):
			e, err = g.learnNumbers(c, report, message.New(", or put the column in Options.Categorical or Options.Drop"))
		case c.isPicked && reason == withErrorBars:
			err = fmt.Errorf("column %s holds %s", quote(c.name), reason)
		case c.isPicked:
			err = fmt.Errorf("column %s must hold numbers, and does not: use another, or recode it", quote(c.name))
		case kind != useless:
			e, err = g.learnCategory(c, datasets.Column{Name: c.name, Baseline: ch.Intercept, BlankIsLevel: true}, report)
		case named:
			err = message.Errorf("column %s cannot be a feature (%s): take it out of Options.Features, or put it in Options.Categorical", quote(c.name), reason)
		default:
			unused.add(c, message.New("%s", reason))
			continue
		}
		if err != nil {
			return nil, err
		}
		if ch.Missing == Fill {
			e.Fill = new(0.0) // until the rows are known
		}
		p.inputs = append(p.inputs, e)
	}
	if len(ch.Features) == 0 && ch.Missing == DropRows {
		p.leaveOutSparseColumns(g, &unused)
	}
	if len(p.inputs) == 0 && ch.Pick == nil {
		return nil, message.Errorf("no column is left to use as an input (%v): add one, or name one in Options.Features or Options.Categorical", listTexts(unused, unusedGroup.text))
	}
	unused.describe(report)
	if ch.weights != nil {
		e, err := g.weightsEncoder(ch.weights, report)
		if err != nil {
			return nil, err
		}
		p.inputs = append(p.inputs, e)
	}
	return p, distinctNames(append(slices.Clip(p.inputs), p.target))
}

func (ch *chooser) targetEncoder(g *grid, report *draft) (*encoder, error) {
	cure := message.New("choose another with Options.Target")
	c := ch.target
	words, cells := c.written()
	kind, reason := g.classify(c)
	notClasses := kind == useless && len(words) > fewLevels && (c.vocab.overflows() || 2*len(words) > cells)
	switch {
	case kind == numeric:
		return g.learnNumbers(c, report, message.Text{})
	case cells+c.numbers == 0:
		return nil, message.Errorf("the target %s is empty: %v", quote(c.name), cure)
	case mostly(words, errorBarPattern) && (!ch.Labels || notClasses):
		return nil, fmt.Errorf("the target %s has cells such as %s: %w", quote(c.name), quote(words[0]), ErrErrorBars)
	case !ch.Labels && mostly(words, quantityPattern):
		return nil, c.errorAt(c.usage(words[0]).firstLine, "%s is not a plain number: remove the units from the target", quote(words[0]))
	case !ch.Labels:
		return nil, message.Errorf("the target %s holds text, such as %s on line %d: %v, or use a classifier (Options.Labels)",
			quote(c.name), quote(words[0]), c.usage(words[0]).firstLine, cure)
	case notClasses:
		return nil, message.Errorf("the target %s does not hold classes (%s): %v", quote(c.name), reason, cure)
	}
	return g.learnCategory(c, datasets.Column{Name: c.name}, report)
}

// distinctNames makes sure that another file can be matched to the encoders.
func distinctNames(encoders []*encoder) error {
	seen := map[string]int{}
	for _, e := range encoders {
		if j, ok := seen[e.Name]; ok {
			a, b := min(j, e.source.position)+1, max(j, e.source.position)+1
			return message.Errorf("columns %d and %d are both named %s: rename one, or put %d in Options.Drop", a, b, quote(e.Name), b)
		}
		seen[e.Name] = e.source.position
	}
	return nil
}
