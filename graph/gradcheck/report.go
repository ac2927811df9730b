package gradcheck

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// A Report is the outcome of a check. Its numbers are from the first point that
// failed or, if none did, from the first.
type Report struct {
	OK        bool
	Diagnosis string // what is wrong and how to cure it; empty if OK
	Rule      string // the rule for passing, in words
	Formula   string // the hand gradient as text, if there is any

	// Fix is a typed Formula with the least change found that passes at fresh
	// points, or is empty. Slips has the offsets in Formula of what is wrong.
	Fix     string
	Slips   []int
	reasons []string // Diagnosis's sentence for each slip, if there is a Fix

	// Misshapen says that the hand derivative's shapes do not fit, so that it has no numbers.
	Misshapen bool

	// Notes say what the check did not cover: the parameters in Uncovered, any
	// branch or term that no point showed, and any guard that was left out of the loss.
	Notes     []string
	Uncovered []string

	// Hessian is the report on [Settings.Hessian]. OK covers it too, and if only the
	// Hessian is wrong, Diagnosis and Fix are its own.
	Hessian *Report

	Weights []float64 // the point
	Loss    float64

	// Coordinates has every weight in order. For a model of more than 256 it has
	// random directions instead, and the weights where Hand is furthest off.
	Coordinates []Coordinate

	// Steps shows how the errors along a random direction depend on the step of
	// the difference, from the shortest up. Only [Settings.Steps] fills it.
	Steps []Step
}

// A Coordinate holds the three slopes for one weight, or along one direction.
// What is absent or undefined is NaN.
type Coordinate struct {
	Name                    string
	Autodiff, Hand, Numeric float64

	Uncertainty float64 // how far Numeric may be from the true slope
	Kink        bool    // a disagreement was traced to different slopes on the two sides

	// AutodiffError is relative to Numeric. HandError is relative to Autodiff or,
	// if that is wrong, to Numeric.
	AutodiffError, HandError float64
	AutodiffOK, HandOK       bool // HandOK is true if there is no hand gradient
}

func (c Coordinate) hasHand() bool       { return !math.IsNaN(c.Hand) }
func (c Coordinate) autodiffFails() bool { return !c.AutodiffOK }
func (c Coordinate) handFails() bool     { return !c.HandOK }
func (c Coordinate) fails() bool         { return !c.AutodiffOK || !c.HandOK }

// worstError returns the error that matters most: a failure's, or the larger.
func (c Coordinate) worstError() float64 {
	if c.AutodiffOK && (!c.HandOK || c.HandError > c.AutodiffError) {
		return c.HandError
	}
	return c.AutodiffError
}

// A Step holds the relative errors against a central difference of one size. A
// right gradient's errors make a V on log axes, and a wrong one's level off.
type Step struct {
	Size                     float64 // as a share of the weights' scale
	AutodiffError, HandError float64
}

// worst returns the coordinates with the failures first, and by falling error.
func (r *Report) worst() []Coordinate {
	badness := func(c Coordinate) float64 {
		switch err := c.worstError(); {
		case !c.fails():
			return err
		case math.IsNaN(err):
			return math.Inf(1)
		default:
			return 2 + err // no relative error is more than 2
		}
	}
	worst := slices.Clone(r.Coordinates)
	slices.SortStableFunc(worst, func(a, b Coordinate) int { return cmp.Compare(badness(b), badness(a)) })
	return worst
}

// String returns the verdict and then the worst coordinates, in 80 columns.
// A fix is never folded, so that it can be pasted.
func (r *Report) String() string {
	var verdicts, tables []string
	for _, s := range r.sections() {
		verdicts = append(verdicts, s.verdict()...)
		if !s.Misshapen {
			tables = append(tables, s.table()...)
		}
	}
	return strings.Join(append(verdicts, tables...), "\n\n") + "\n"
}

// A section is what a report says of one derivative alone.
type section struct {
	Report
	noun string
}

// sections returns those that are worth printing, with a failure first.
func (r *Report) sections() []section {
	gradient := section{*r, "gradient"}
	if r.Hessian == nil {
		return []section{gradient}
	}
	hessian := section{*r.Hessian, "Hessian"}
	if r.Slips == nil && r.Diagnosis == hessian.Diagnosis { // any failure is the Hessian's alone
		gradient.OK = true
	}
	switch {
	case gradient.OK && !slices.ContainsFunc(r.Coordinates, Coordinate.hasHand):
		hessian.Notes = slices.Concat(r.Notes, hessian.Notes)
		return []section{hessian}
	case gradient.OK && !hessian.OK:
		return []section{hessian, gradient}
	}
	return []section{gradient, hessian}
}

func (s section) table() (paragraphs []string) {
	if text := strings.TrimSpace(s.Formula); strings.Contains(text, "\n") {
		paragraphs = append(paragraphs, "Hand "+s.noun+":\n"+indented(text))
	} else if text != "" {
		paragraphs = append(paragraphs, wrap("Hand "+s.noun+": "+text))
	}
	return append(paragraphs, s.Table())
}

// Table returns the worst coordinates, a line each under a heading.
func (r *Report) Table() string {
	const (
		shown = 8 // coordinates
		row   = "%-20s %14s %14s %14s %8s %s"
	)
	var lines []string
	line := func(cells ...any) { lines = append(lines, strings.TrimRight(fmt.Sprintf(row, cells...), " ")) }
	line("worst first", "autodiff", "hand", "numeric", "error", "")
	for _, c := range r.worst()[:min(shown, len(r.Coordinates))] {
		line(clip(c.Name, 20), cell("%.7g", c.Autodiff), cell("%.7g", c.Hand), cell("%.7g", c.Numeric), cell("%.1e", c.worstError()), c.mark())
	}
	if more := len(r.Coordinates) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func (s section) verdict() []string {
	if s.OK {
		return []string{wrap(strings.Join(append([]string{s.approval()}, s.Notes...), " "))}
	}
	lines := s.failure()
	if s.Fix != "" {
		lines = append(lines, "This passes:", indented(s.Fix))
	}
	if s.Notes != nil {
		return []string{strings.Join(lines, "\n"), wrap(strings.Join(s.Notes, " "))}
	}
	return []string{strings.Join(lines, "\n")}
}

// failure returns the diagnosis, with each slip's caret after its own sentence.
func (r *Report) failure() (lines []string) {
	rest := "FAIL. " + r.Diagnosis
	say := func(length int) {
		if length > 0 {
			lines, rest = append(lines, wrap(rest[:length])), strings.TrimSpace(rest[length:])
		}
	}
	for i, offset := range r.Slips {
		switch {
		case i < len(r.reasons) && strings.Contains(rest, r.reasons[i]):
			say(strings.Index(rest, r.reasons[i]) + len(r.reasons[i]))
		case i == 0: // one sentence covers them all
			say(len(rest))
		}
		caret := strings.TrimPrefix((&syntax.Error{Formula: r.Formula, Offset: offset}).Error(), "\n")
		if caret != lines[len(lines)-1] {
			lines = append(lines, caret)
		}
	}
	say(len(rest))
	return lines
}

func (s section) approval() string {
	text := "OK. Autodiff and finite differences agree. There is no hand gradient to check."
	if slices.ContainsFunc(s.Coordinates, Coordinate.hasHand) {
		text = "OK. Autodiff, the hand " + s.noun + " and finite differences agree."
	}
	if !slices.ContainsFunc(s.Weights, func(w float64) bool { return w != 0 }) {
		text += " At w = 0, though, a wrong multiple of w cannot show."
	}
	if unsure := len(slices.DeleteFunc(s.worst(), func(c Coordinate) bool { return c.mark() == "" })); unsure > 0 {
		text += fmt.Sprintf(" A kink or noise left the differences unsure of %d of the %d slopes.", unsure, len(s.Coordinates))
	}
	return text
}

// mark flags a failure, or says why a large error is none.
func (c Coordinate) mark() string {
	switch {
	case c.fails():
		return "wrong"
	case c.worstError() <= tolerance:
		return ""
	case c.Kink:
		return "kink"
	}
	return "noisy"
}

func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
}

func cell(format string, x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return fmt.Sprintf(format, x)
}

func clip(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}

// wrap folds text to 80 columns.
func wrap(text string) string {
	lines := strings.Split(basic.Wrap("", text), "\n")
	for i, line := range lines {
		lines[i] = clip(line, basic.LineWidth)
	}
	return strings.Join(lines, "\n")
}
