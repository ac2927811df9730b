package gradcheck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
)

// diagnose says in r how a hand derivative is wrong, and mends it if it is typed.
func (c *checker) diagnose(ctx context.Context, hand derivation, failed *point, points []*point, misshapen error, r *Report) {
	if len(points) == 1 { // a chosen point alone shows patterns by chance
		more, _, _ := c.points(ctx, c.goals(c.text))
		if evaluate(hand, more) == nil {
			points = append(points, more...)
		}
	}
	var sentences []string
	var found *repair
	if c.text != "" {
		found = c.repair(ctx, failed)
	}
	if found != nil {
		r.Fix = found.text
		for _, e := range found.edits {
			r.reasons, r.Slips = append(r.reasons, e.Why), append(r.Slips, e.At)
		}
		sentences = slices.Compact(slices.Clone(r.reasons))
		removesPenalty := func(e edit.Edit) bool { return e.Removed != nil && c.given.isPenalty(e.Removed) }
		if !c.ofHessian && slices.ContainsFunc(found.edits, removesPenalty) {
			sentences = append(sentences, "If that term is meant as a penalty, it is the loss that lacks it.")
		}
	}
	if fault, ok := errors.AsType[*formula.Error](misshapen); ok {
		r.Misshapen = true
		message := fault.Message
		if found != nil {
			message, _, _ = strings.Cut(message, ": ") // the repair is surer than its guess at a cure
		} else if c.text != "" {
			r.Slips = []int{fault.Offset}
		}
		opening := fmt.Sprintf("The hand %s has the wrong shape: %s", c.noun(), message)
		if !strings.HasSuffix(opening, "?") {
			opening += "."
		}
		r.Diagnosis = strings.Join(append([]string{opening}, sentences...), " ")
		return
	}
	f := findings{c, points, c.constants(points)}
	switch whole := f.whole(); {
	case whole != "":
		sentences = []string{whole}
	case found == nil:
		sentences = f.describe(failed)
	case len(c.parts) > 1:
		name, _, _ := strings.Cut(sentences[0], " ")
		if opening := f.wrongParts(); !strings.HasPrefix(opening, name+" ") { // do not say it twice
			sentences = slices.Insert(sentences, 0, opening)
		}
	}
	r.Diagnosis = strings.Join(slices.Concat(sentences, circumstances(failed, r.Coordinates), c.describeGivens(failed)), " ")
}

// circumstances says what is special about the point at which the hand failed.
func circumstances(p *point, coordinates []Coordinate) (sentences []string) {
	if p.on.kind == rescaledData || p.on.kind == shrunkData {
		sentences = append(sentences, "The data's own units hide this, so the table is for rescaled data.")
	}
	if p.radius != 0 && p.radius != 1 {
		sentences = append(sentences, fmt.Sprintf("The table is from a special point, with weights %.3g times the usual size.", p.radius))
	}
	if !p.extra && slices.ContainsFunc(coordinates, func(c Coordinate) bool { return c.Kink && c.handFails() }) {
		sentences = append(sentences, "The loss has a kink at this point, so check at random points too.")
	}
	return sentences
}

// findings are what the numbers alone show of a wrong hand derivative.
type findings struct {
	*checker
	points    []*point
	constants []edit.Constant
}

func handOf(p *point) []float64 { return p.hand }

// evidence returns the entries that the hand gives and that keep accepts.
func (f findings) evidence(keep func(entry) bool) evidence {
	var e evidence
	for _, part := range f.parts {
		e = append(e, f.gather(f.points, part)...)
	}
	return slices.DeleteFunc(e, func(x entry) bool { return !keep(x) })
}

// whole describes a hand derivative that is a multiple of the true one.
func (f findings) whole() string {
	c, ok := f.evidence(func(entry) bool { return true }).multiple()
	if !ok {
		return ""
	}
	return "The hand " + f.noun() + " " + f.offBy(c, true) + "."
}

// causes are the usual reasons for the usual factors.
var causes = map[string]string{
	"2":   ", and look for a ½ in the loss",
	"½":   ", which differentiating a square brings down",
	"N":   ", as the loss is a mean and not a sum",
	"1/N": ", as the loss is a sum or N divides it twice",
}

// offBy describes something that is c times what it should be.
func (f findings) offBy(c float64, withCure bool) string {
	if vanishes(c) {
		return "is zero, and should not be"
	}
	off := edit.NameFactor(c, f.constants)
	fault, cure := "is off by a factor of "+off.String(), "multiply it by "+off.Inverse().String()
	if !off.IsFraction() {
		cure = "divide it by " + off.String()
	}
	switch {
	case off.IsSign():
		fault, cure = "has the wrong sign", "negate it, and look for a difference that is the wrong way round"
	case c < 0:
		fault, cure = "has the wrong sign, and "+fault, "negate it, and "+cure
	default:
		cure += causes[off.String()]
	}
	if !withCure {
		return fault
	}
	return fault + ": " + cure
}

// wrong reports for each entry whether the hand is wrong there at some point.
func (f findings) wrong() (entries []int) {
	for _, p := range f.points {
		entries = append(entries, p.suspects(0, len(p.autodiff))...)
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// wrongParts says which parameters' gradients are wrong, and if by a factor.
func (f findings) wrongParts() string {
	var indices []int
	var names []string
	for _, i := range f.wrong() {
		if index := f.partOf(i); !slices.Contains(indices, index) {
			indices, names = append(indices, index), append(names, "d"+f.given.g.Layout[f.parts[index].param].Name)
		}
	}
	fault := "is wrong"
	if c, ok := f.evidence(func(x entry) bool { return slices.Contains(indices, f.partOf(x.index)) }).multiple(); ok {
		fault = f.offBy(c, false)
	}
	if len(names) > 1 {
		fault = strings.NewReplacer("is ", "are ", "has ", "have ").Replace(fault)
	}
	return basic.List(names, "and") + " " + fault + "."
}

// describe says what it can without a repair, the simplest story first.
func (f findings) describe(failed *point) (sentences []string) {
	if i := slices.IndexFunc(failed.hand, func(x float64) bool { return !basic.Finite(x) }); i >= 0 {
		return []string{fmt.Sprintf("The hand %s is %v for %s: look for a division by zero, or a log or root of a negative number.", f.noun(), failed.hand[i], f.entryName(i))}
	}
	wrong := f.wrong()
	if len(wrong) == 0 { // autodiff is unsure, and the differences decided
		return []string{"The hand " + f.noun() + " disagrees with finite differences."}
	}
	if len(f.parts) > 1 {
		sentences = append(sentences, f.wrongParts())
	}
	wrongNearby := func(p *point) bool { return p.nudged == nil && p.wrongEntries(p.hand) != nil }
	if failed.branch != "" && !slices.ContainsFunc(f.points, wrongNearby) {
		sentences = append(sentences, "The hand "+f.noun()+" is right at ordinary points, but not where "+failed.branch+".")
		if slices.ContainsFunc(branches(f.answer.lossText), func(g *goal) bool { return g.name == failed.branch }) {
			sentences = append(sentences, "If that branch of the loss is only a guard, check without it.")
		}
		return sentences
	}
	if byTerms := f.byTerms(f.parts[f.partOf(wrong[0])]); byTerms != nil {
		return append(sentences, byTerms...)
	}
	isWrong := func(x entry) bool { _, found := slices.BinarySearch(wrong, x.index); return found }
	opening := "The hand " + f.noun() + " is wrong for " + f.list(wrong)
	if c, ok := f.evidence(isWrong).multiple(); ok {
		return append(sentences, opening+". There it "+f.offBy(c, true)+".")
	}
	noMultiple := func(p *point) bool {
		_, ok := f.evidence(func(x entry) bool { return x.point == p && isWrong(x) }).multiple()
		return !ok
	}
	if !slices.ContainsFunc(f.points, noMultiple) {
		return append(sentences, "It points the right way, but is off by a factor that changes with the weights: "+
			"the derivative of an outer function, such as a root or a log, is missing or wrong.")
	}
	return append(sentences, opening+", and no small change mends it. Go through the chain rule one step at a time.")
}

// byTerms describes a part that has the true terms, but wrong multiples of some.
func (f findings) byTerms(part part) (sentences []string) {
	e := f.gather(f.points, part)
	hand := e.column(0, handOf)
	columns, terms := f.termColumns(e, part, allTerms(f.answer.derivatives[part.param]))
	if len(terms) < 2 {
		return nil
	}
	for chosen, multiples := range e.sparseFits(hand, minus(hand, e.truth()), columns) {
		for k, j := range chosen {
			subject := "The term " + terms[j].String()
			if origin := f.origin(terms[j], part, f.points[0]); origin != "" {
				subject += ", from " + origin + ","
			}
			if math.Abs(1+multiples[k]) < tolerance {
				sentences = append(sentences, subject+" is missing.")
			} else {
				sentences = append(sentences, subject+" "+f.offBy(1+multiples[k], false)+".")
			}
		}
		break
	}
	return sentences
}

// list names some entries, or the first few if they are many.
func (f findings) list(entries []int) string {
	const most = 4
	var names []string
	for _, i := range entries[:min(len(entries), most)] {
		name := f.entryName(i)
		if f.ofHessian {
			name = "(" + name + ")"
		}
		names = append(names, name)
	}
	switch all := len(f.points[0].autodiff); {
	case len(entries) == all && all > 1:
		return "every entry"
	case len(entries) > most:
		return fmt.Sprintf("%d of the %d entries, such as %s", len(entries), all, names[0])
	}
	return basic.List(names, "and")
}
