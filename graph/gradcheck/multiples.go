package gradcheck

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// secantSteps is enough for a smooth misfit, where each step adds digits.
const secantSteps = 12

// multiplied returns the change that multiplies the value at s by any number.
func (s site) multiplied(by float64) change {
	return change{s.From, s.To, fmt.Sprintf("(%v * (%s))", by, s.Text())}
}

// rescaling looks for a multiple of the product at s that mends the entries which
// it affects. The secant method finds it in one step where they are linear in it.
func (s *search) rescaling(d *draft, at site) []edit {
	p := d.worst
	if _, ok := d.array(at.Node); !ok || !at.isProduct() || at.Label != "" || at.Kind == syntax.List {
		return nil
	}
	last, lastValues, next := 1.0, d.values[p], 2.0
	for range secantSteps {
		values := s.try(d, p, at.multiplied(next))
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
			return []edit{s.rescaled(d, at, next)}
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

// rescaled returns the edit that multiplies a product by a number, in its simplest form.
func (s *search) rescaled(d *draft, at site, by float64) edit {
	f := nameFactor(by, s.constants)
	subject := d.subject(at)
	why := fmt.Sprintf("%s needs a factor of %v.", subject, f)
	changes := at.scaled(f)
	switch {
	case f.isSign():
		why = subject + " has the wrong sign."
	case f.size < 0:
		why = fmt.Sprintf("%s has the wrong sign, and needs a factor of %v.", subject, f)
	case at.Kind == syntax.Number && at.parent != nil:
		why = fmt.Sprintf("%s should be %s, not %s.", at.role(), changes[0].text, at.Op)
	case len(f.up)+len(f.down) == 0:
		why = fmt.Sprintf("%s needs a factor of %v%s.", subject, f, newCoefficient(at.Node, math.Abs(by)))
	}
	return newEdit(at.From, why, changes...)
}

// newCoefficient words what becomes of the number that a product begins with.
func newCoefficient(n *syntax.Node, by float64) string {
	c, _ := chainOf(n)
	scaled := c.times(factor{size: rounded(by)})
	if len(c) != len(scaled) || c[0].text == scaled[0].text || len(c) > 1 && c[1].op() != "*" {
		return ""
	}
	return fmt.Sprintf(": its coefficient should be %s, not %s", scaled[0].text, c[0].text)
}

// fittedEdits fits what a wrong part lacks to its own terms and to the true ones,
// to find terms that are missing, and several wrong multiples at once.
func (s *search) fittedEdits(d *draft) (tries [][]edit) {
	part := d.wrongParts()[0]
	e := s.gather(s.points, part)
	hand := e.column(0, func(p *point) []float64 { return d.values[p] })
	if hand == nil || !basic.AllFinite(hand) || floats.Norm(hand, 1) == 0 {
		return nil
	}
	whole := site{Node: d.statements[definition(d.statements, part.name)].Value}
	own := whole.summands()
	own = own[:min(len(own), maxTerms/2)]
	var columns []column
	for _, at := range own {
		doubled := e.column(0, func(p *point) []float64 { return s.try(d, p, at.multiplied(2)) })
		if doubled == nil {
			return nil
		}
		columns = append(columns, minus(doubled, hand))
	}
	trueColumns, terms := s.termColumns(e, part, allTerms(s.answer.derivatives[part.param]))
	for chosen, multiples := range e.sparseFits(hand, minus(e.truth(), hand), append(columns, trueColumns...)) {
		var edits []edit
		for k, j := range chosen {
			switch m := multiples[k]; {
			case j < len(own) && !near(m, -1) && !vanishes(m):
				edits = append(edits, s.rescaled(d, own[j], 1+m))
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
func (s *search) added(d *draft, whole site, t term, part part) edit {
	text, negated := strings.CutPrefix(d.abbreviated(t.phrase, whole.From).within(multiplying), "-")
	cure, sign := "add", " + "
	if negated != t.negative {
		cure, sign = "subtract", " - "
	}
	why := fmt.Sprintf("A term is missing: %s %s.", cure, text)
	if origin := s.origin(t, part, s.points[0]); origin != "" {
		why = fmt.Sprintf("The term from %s is missing: %s %s.", origin, cure, text)
	}
	return newEdit(whole.To, why, change{whole.To, whole.To, sign + text})
}
