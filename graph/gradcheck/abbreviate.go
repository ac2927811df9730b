package gradcheck

import (
	"slices"

	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// abbreviated returns a piece of the true formulas in the student's own names: any
// part with the value of a definition that comes before an offset becomes its name.
func (d *draft) abbreviated(p edit.Phrase, offset int) edit.Phrase {
	earlier := slices.IndexFunc(d.statements, func(s syntax.Statement) bool { return s.To >= offset })
	key := abbreviation{p, earlier}
	if short, ok := d.abbreviations[key]; ok {
		return short
	}
	v, before := d.worst.on, d.text[:d.statements[earlier].From]
	statements := d.statements[:earlier]
	if loss := v.evaluator.Loss(); loss != nil {
		statements = slices.Concat(loss.Statements, statements)
	}
	var names []string // of equal ones the first is the student's name for the value, and the others are copies
	known := map[string]formula.Array{}
	for _, s := range statements {
		for _, name := range s.Assigned() {
			if x, ok := v.array(before + name); ok {
				names, known[name] = append(names, name), x
			}
		}
	}
	text := edit.Substituted(syntax.Expression(p.Text), func(n *syntax.Node) (edit.Phrase, bool) {
		x, ok := v.array(n.Text())
		if !ok || len(n.Args) == 0 {
			return edit.Phrase{}, false
		}
		for _, name := range names {
			if d.same(x, known[name]) {
				return edit.Phrase{Text: name, Precedence: edit.Atomic}, true
			}
		}
		return edit.Phrase{}, false
	})
	d.abbreviations[key] = edit.PhraseOf(syntax.Expression(text))
	return d.abbreviations[key]
}

// An abbreviation is a phrase, for use after some number of statements.
type abbreviation struct {
	edit.Phrase
	statements int
}

// same reports whether two arrays are equal at all the points on one version of the data.
func (d *draft) same(a, b formula.Array) bool {
	for p := range d.values {
		if p.on != d.worst.on {
			continue
		}
		if !a.SameShape(b) {
			return false
		}
		x, _ := a.At(p.w)
		y, _ := b.At(p.w)
		if !slices.EqualFunc(x, y, near) {
			return false
		}
	}
	return true
}
