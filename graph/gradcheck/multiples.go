package gradcheck

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// secantSteps is enough for a smooth misfit, where each step adds digits.
const secantSteps = 12

// multiplied returns the change that multiplies the value at s by any number.
func multiplied(s edit.Site, by float64) edit.Change {
	return edit.Change{From: s.From, To: s.To, Text: fmt.Sprintf("(%v * (%s))", by, s.Text())}
}

// rescaling looks for a multiple of the product at s that mends the entries which
// it affects. The secant method finds it in one step where they are linear in it.
func (s *search) rescaling(d *draft, at edit.Site) []edit.Edit {
	p := d.worst
	if _, ok := d.array(at.Node); !ok || !at.IsProduct() || at.Label != "" || at.Kind == syntax.List {
		return nil
	}
	last, lastValues, next := 1.0, d.values[p], 2.0
	for range secantSteps {
		values := s.try(d, p, multiplied(at, next))
		if values == nil {
			return nil
		}
		step, misfit, left := secant(p, lastValues, values)
		if !(left < misfit/2) && misfit > 1 {
			return nil
		}
		last, lastValues, next = next, values, next+step*(next-last)
		if !basic.Finite(next) || vanishes(next) || next == 1 {
			return nil
		}
		if left <= 1 && math.Abs(next-last) <= math.Abs(next)*tolerance {
			return []edit.Edit{edit.Rescaling(at, d.subject(at), next, s.constants)}
		}
	}
	return nil
}

// secant returns the multiple of the change from last to values that would bring
// them nearest the truth, with their misfit now and then. It counts the entries
// that changed.
func secant(p *point, last, values []float64) (step, misfit, left float64) {
	var along, length, squares float64
	for i, truth := range p.autodiff {
		unit := p.allowance(truth, 0, p.scales[i])
		change, gap := (values[i]-last[i])/unit, (truth-values[i])/unit
		if change != 0 && basic.Finite(change) {
			along, length, squares = along+change*gap, length+change*change, squares+gap*gap
		}
	}
	step = along / length
	return step, math.Sqrt(squares), math.Sqrt(max(0, squares-step*along))
}

// fittedEdits fits what a wrong part lacks to its own terms and to the true ones,
// to find terms that are missing, and several wrong multiples at once.
func (s *search) fittedEdits(d *draft) (tries [][]edit.Edit) {
	part := d.wrongParts()[0]
	e := s.gather(s.points, part)
	hand := e.column(0, func(p *point) []float64 { return d.values[p] })
	if hand == nil || !basic.AllFinite(hand) || floats.Norm(hand, 1) == 0 {
		return nil
	}
	whole := edit.Site{Node: d.statements[part.index(d.statements)].Value}
	own := whole.Summands()
	own = own[:min(len(own), maxTerms/2)]
	var columns []column
	for _, at := range own {
		doubled := e.column(0, func(p *point) []float64 { return s.try(d, p, multiplied(at, 2)) })
		if doubled == nil {
			return nil
		}
		columns = append(columns, minus(doubled, hand))
	}
	trueColumns, terms := s.termColumns(e, part, allTerms(s.answer.derivatives[part.param]))
	for chosen, multiples := range e.sparseFits(hand, minus(e.truth(), hand), append(columns, trueColumns...)) {
		var edits []edit.Edit
		for k, j := range chosen {
			switch m := multiples[k]; {
			case j < len(own) && !near(m, -1) && !vanishes(m):
				edits = append(edits, edit.Rescaling(own[j], d.subject(own[j]), 1+m, s.constants))
			case j >= len(own) && math.Abs(m-1) < clearShare:
				edits = append(edits, s.added(d, whole, terms[j-len(own)], part))
			}
		}
		if len(edits) == len(chosen) {
			tries = append(tries, edits)
		}
		if len(tries) == maxLeads || s.done() {
			break
		}
	}
	return tries
}

// added returns the edit that adds a true term to the end of a part.
func (s *search) added(d *draft, whole edit.Site, t term, part part) edit.Edit {
	text, negated := strings.CutPrefix(d.abbreviated(t.Phrase, whole.From).Within(edit.Multiplying), "-")
	cure, sign := "add", " + "
	if negated != t.negative {
		cure, sign = "subtract", " - "
	}
	why := fmt.Sprintf("A term is missing: %s %s.", cure, text)
	if origin := s.origin(t, part, s.points[0]); origin != "" {
		why = fmt.Sprintf("The term from %s is missing: %s %s.", origin, cure, text)
	}
	return edit.New(whole.To, why, edit.Change{From: whole.To, To: whole.To, Text: sign + text})
}

// constants returns N, and the numbers other than numerals that the formulas have.
func (c *checker) constants(points []*point) (constants []edit.Constant) {
	v, w := c.given, points[0].w
	if !v.model.NoData {
		constants = append(constants, edit.Constant{Phrase: edit.Phrase{Text: "N", Precedence: edit.Atomic}, Value: v.number("N", w)})
	}
	var candidates []edit.Phrase
	for _, text := range []string{c.answer.lossText, c.text} {
		statements, _ := syntax.Parse(text)
		for _, s := range statements {
			syntax.Walk(s.Value, func(n *syntax.Node) {
				if n.Kind == syntax.Name || edit.IsCall(n) || n.Kind == syntax.Index {
					candidates = append(candidates, edit.PhraseOf(n))
				}
			})
		}
	}
	other := c.draw(v, 1, 1)
	for _, p := range candidates {
		if x, ok := v.array(p.Text); !ok || len(x.Shape()) > 0 || len(constants) > maxTerms {
			continue
		}
		value := v.number(p.Text, w)
		known := slices.ContainsFunc(constants, func(k edit.Constant) bool { return k.Value == value })
		if value > 0 && value != 1 && !known && value == v.number(p.Text, other) {
			constants = append(constants, edit.Constant{Phrase: p, Value: value})
		}
	}
	return constants
}
