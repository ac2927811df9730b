package homework

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// A Report is the outcome of a file's check. Its Formula has the statements with a slip,
// and its Fix what passes in their place, one after another.
type Report struct {
	gradcheck.Report
	Claims []string // the gradients that were checked, such as dW
	Slips  []Slip

	summary string // the sentence of Diagnosis that comes before the slips
}

// A Slip is a place where a gradient goes wrong.
type Slip struct {
	Position
	Reason    string
	Statement string // as it was written
	Fix       string // the statement as it passes, or empty

	caret string
}

// An Error says why a file could not be checked.
type Error struct {
	Position // whose Line is 0 if the fault is in no one line
	Message  string

	// A file with nothing to check has these Functions. Template has lines of run code for one, to be filled in.
	Functions, Template []string

	caret string
}

// Error returns the place and the message, and below them the line with a caret.
func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%v: %s\n%s", e.Position, e.Message, e.caret)
}

func (c *checker) slip(at syntax.Span, reason string) Slip {
	return Slip{Position: c.position(at), Reason: reason, Statement: at.Text(), caret: caret(at.Source, at.At)}
}

// report returns the numbers of a run.
func (c *checker) report(r *run) *Report {
	report := &Report{Report: gradcheck.Report{Rule: rule, Loss: r.loss.X, Coordinates: r.coordinates(), Uncovered: r.uncovered}}
	for _, claim := range r.claims {
		report.Claims = append(report.Claims, claim.hand.name)
		report.Weights = append(report.Weights, tape.Numbers(claim.of.cells)...)
	}
	report.Misshapen = len(report.Coordinates) == 0
	if r.uncovered != nil {
		report.Notes = append(report.Notes, "There is no gradient to check for "+basic.ListSome(r.uncovered)+".")
	}
	return report
}

// diagnosed completes the report of a failure.
func (r *Report) diagnosed(summary string) *Report {
	r.summary, r.Diagnosis = summary, summary
	for _, s := range r.Slips {
		r.Diagnosis += " " + s.sentence()
	}
	return r
}

func (s Slip) sentence() string { return fmt.Sprintf("In %v: %s", s.Position, s.Reason) }

// String returns the verdict, with any slip and its fix, and then the worst coordinates.
func (r *Report) String() string {
	lines := []string{basic.Wrap("", "FAIL. "+r.summary)}
	if r.OK {
		lines[0] = basic.Wrap("", fmt.Sprintf("OK. %s %s with autodiff.", basic.ListSome(r.Claims), [...]string{"agree", "agrees"}[basic.OneIf(len(r.Claims) == 1)]))
	}
	for _, s := range r.Slips {
		lines = append(lines, basic.Wrap("", s.sentence()), s.caret)
		if s.Fix != "" {
			lines = append(lines, [...]string{"This passes:", "It passes with the other changes, as:"}[basic.OneIf(len(r.Slips) > 1)], "    "+strings.ReplaceAll(s.Fix, "\n", "\n    "))
		}
	}
	if r.Notes != nil {
		lines = append(lines, basic.Wrap("", strings.Join(r.Notes, " ")))
	}
	if !r.Misshapen {
		lines = append(lines, "", r.Table())
	}
	return strings.Join(lines, "\n") + "\n"
}

// describe says which claims are wrong and, where that is simple, how.
func describe(r *run, wrong []*claim) string {
	var sentences, plain, right []string
	for i := range r.claims {
		c := &r.claims[i]
		switch factor, ok := multiple(c.autodiff, tape.Numbers(c.hand.cells)); {
		case !slices.Contains(wrong, c):
			right = append(right, c.hand.name)
		case !c.fits():
			sentences = append(sentences, fmt.Sprintf("%s has the shape %s, and should have %s.", c.hand.name, ndarray.Text(c.hand.shape), ndarray.Text(c.of.shape)))
		case !r.machine.Sources([]tape.Cell{r.loss}).HasAny(c.of.cells):
			sentences = append(sentences, fmt.Sprintf("%s should be zero, since the loss does not depend on %s as that was first assigned.", c.hand.name, c.of.name))
		case ok && len(c.autodiff) > 1 && len(r.claims) == 1 && factor > 0 && len(r.upstream) == 0:
			sentences = append(sentences, fmt.Sprintf("%s is %.4g times what it should be, or else the loss lacks that factor.", c.hand.name, factor))
		case ok && len(c.autodiff) > 1 && len(wrong) == 1 && factor > 0:
			sentences = append(sentences, fmt.Sprintf("%s is %.4g times what it should be.", c.hand.name, factor))
		default:
			plain = append(plain, c.hand.name)
		}
	}
	for i, names := range [][]string{plain, right} {
		if names != nil {
			sentences = append(sentences, fmt.Sprintf("%s %s %s.", basic.ListSome(names), [...]string{"are", "is"}[basic.OneIf(len(names) == 1)], [...]string{"wrong", "right"}[i]))
		}
	}
	return strings.Join(sentences, " ")
}

// multiple returns the number, other than zero, that x must be multiplied by to give y, if there is one.
func multiple(x, y []float64) (factor float64, ok bool) {
	if len(x) != len(y) {
		return 0, false
	}
	var xy, xx, yy float64
	for i := range x {
		xy, xx, yy = xy+x[i]*y[i], xx+x[i]*x[i], yy+y[i]*y[i]
	}
	factor, left := xy/xx, 0.0
	for i := range x {
		left = math.Hypot(left, y[i]-factor*x[i])
	}
	return factor, left < 10*tolerance*math.Sqrt(yy)
}
