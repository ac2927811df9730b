package gradcheck

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// maxSites is more nodes than an exercise has, and as many as a search has time for.
const maxSites = 300

// A draft is a formula, with how it fares at every point.
type draft struct {
	reading
	statements []syntax.Statement   // unpacked
	values     map[*point][]float64 // none if it does not compile
	misshapen  bool
	wrong      []bool // for each entry, at any point
	faults     int
	worst      *point // the one with the most entries wrong
	mostWrong  int

	abbreviations map[abbreviation]edit.Phrase
}

func (s *search) draft(text string) *draft {
	d := &draft{reading: s.read(text), values: map[*point][]float64{}, worst: s.points[0], abbreviations: map[abbreviation]edit.Phrase{}}
	d.wrong = make([]bool, len(d.worst.autodiff))
	for _, p := range s.points {
		values, fault := d.at(p)
		d.values[p], d.misshapen = values, fault != nil
		wrong := p.wrongEntries(d.values[p])
		if len(wrong) > d.mostWrong {
			d.worst, d.mostWrong = p, len(wrong)
		}
		for _, i := range wrong {
			d.wrong[i] = true
		}
	}
	for _, wrong := range d.wrong {
		d.faults += basic.OneIf(wrong)
	}
	if program, err := d.program(d.worst.on); err == nil {
		d.statements = program.Statements
	} else {
		d.statements, _ = syntax.Parse(text)
	}
	d.statements = s.unpacked(d.statements)
	return d
}

func (d *draft) edited(changes ...edit.Change) string {
	return edit.Apply(syntax.Span{Source: d.text, To: len(d.text)}, changes...)
}

// improves reports whether d has fewer entries wrong than another, and no new ones.
func (d *draft) improves(other *draft) bool {
	for i, wrong := range d.wrong {
		if wrong && !other.wrong[i] {
			return false
		}
	}
	return d.faults < other.faults
}

func (d *draft) isWrong(part part) bool {
	from, to := d.entries(part.param)
	return slices.Contains(d.wrong[from:to], true)
}

func (d *draft) wrongParts() []part {
	return slices.DeleteFunc(slices.Clone(d.parts), func(p part) bool { return !d.isWrong(p) })
}

// suspects returns the nodes that feed a wrong part, and nothing that is right.
func (d *draft) suspects() (all []edit.Site) {
	accused, cleared := map[*syntax.Node]bool{}, map[*syntax.Node]bool{}
	for _, part := range d.parts {
		values := feeding(d.statements[:part.index(d.statements)+1])
		if d.isWrong(part) {
			maps.Copy(accused, values)
		} else {
			maps.Copy(cleared, values)
		}
	}
	for i, s := range d.statements {
		if accused[s.Value] && !cleared[s.Value] && d.isRightStep(s) {
			maps.Copy(cleared, feeding(d.statements[:i+1]))
		}
	}
	for _, s := range d.statements {
		if accused[s.Value] && !cleared[s.Value] {
			all = append(all, edit.Sites(s.Value)...)
		}
	}
	return all[:min(len(all), maxSites)]
}

// isRightStep reports whether a statement defines dH as the gradient in one of the
// loss's own definitions H. It moves H along a wavy direction to see.
func (d *draft) isRightStep(s syntax.Statement) bool {
	const step, near = 1e-6, 1e-5
	loss := d.given.evaluator.Loss()
	if loss == nil || s.Target == nil || len(s.Target.Op) < 2 || s.Target.Op[0] != 'd' {
		return false
	}
	name := s.Target.Op[1:]
	i := definition(loss.Statements, name)
	if i < 0 || i == len(loss.Statements)-1 {
		return false
	}
	direction := fmt.Sprintf("cos(1e3 * %s + 1)", name)
	moved := func(p *point, by float64) float64 {
		source := loss.Statements[i].Source[loss.Statements[i+1].From:]
		return p.on.number(fmt.Sprintf("%s = %[1]s + %v * %s\n%s", name, by, direction, source), p.w)
	}
	for p := range d.values {
		if p.extra {
			continue
		}
		slope := p.on.number(fmt.Sprintf("%s\nsum(d%s * %s)", d.text[:s.To], name, direction), p.w)
		if !(math.Abs((moved(p, step)-moved(p, -step))/(2*step)-slope) < near*math.Abs(slope)) {
			return false
		}
	}
	return true
}

// subject names the node at s in a message.
func (d *draft) subject(s edit.Site) string {
	i := slices.IndexFunc(d.statements, func(statement syntax.Statement) bool { return statement.Value == s.Node })
	switch {
	case i >= 0 && d.statements[i].Op == "=":
		return d.statements[i].Target.Text()
	case i >= 0 && d.statements[i].Op == "" && len(d.given.g.Layout) == 1:
		return "the whole " + d.noun()
	case s.IsTerm():
		return "the term " + edit.Quote(s.Node)
	}
	return edit.Quote(s.Node)
}

// array returns the value of one of d's nodes at its worst point.
func (d *draft) array(n *syntax.Node) (formula.Array, bool) {
	program, err := d.program(d.worst.on)
	if err != nil {
		return formula.Array{}, false
	}
	return program.Of(n)
}

// varies reports whether a node of d is not the same at all the points.
func (d *draft) varies(n *syntax.Node) bool {
	x, _ := d.array(n)
	first, _ := x.At(d.worst.w)
	for p := range d.values {
		if p.on != d.worst.on {
			continue
		}
		if values, _ := x.At(p.w); !slices.Equal(values, first) {
			return true
		}
	}
	return false
}

// feeding returns the statements, up to the last, that the last one needs.
func feeding(statements []syntax.Statement) map[*syntax.Node]bool {
	values := map[*syntax.Node]bool{}
	needed := map[string]bool{}
	for i, s := range slices.Backward(statements) {
		if i < len(statements)-1 && !slices.ContainsFunc(s.Assigned(), func(name string) bool { return needed[name] }) {
			continue
		}
		values[s.Value] = true
		for _, name := range s.Assigned() {
			needed[name] = s.Op != "=" || s.Target.Kind == syntax.Index
		}
		for _, name := range syntax.Names(s.Value) {
			needed[name] = true
		}
	}
	return values
}
