// Package homework checks the gradients in a Python file or a notebook, as it was written,
// and finds the line of a slip. No Python runs: the file is read by an interpreter that
// can do no input or output.
//
// The run code is Python that sees the file's definitions. When it ends, each top-level
// dNAME claims to be the gradient for NAME, as that was first assigned. What is
// differentiated is loss or, if there is none, the sum of dNAME * NAME over each dNAME
// that was drawn at random.
package homework

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/tape"
)

// Settings say how a file is checked.
type Settings struct {
	Run  string // the run code; if it is empty, the file is its own
	Seed uint64 // of the draws
}

const usualDraws = 3

// scales multiply the normal draws of further runs, while some branch has shown only one side.
var scales = []float64{1, 3, 1, 0.3, 10, 1, 3, 0.1, 1, 30, 10, 0.01, 1, 100, 1, 1000}

// Check checks a file. An error says that it could not: unless it is the context's, it is an [*Error].
// Check may be called for several files at once.
func Check(ctx context.Context, f File, s Settings) (*Report, error) {
	p, err := newProgram(f, s.Run)
	if err != nil {
		return nil, err
	}
	c := &checker{program: p, seed: s.Seed, coverage: newCoverage()}
	report, err := c.check(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return report, err
}

// A checker holds the runs of one program.
type checker struct {
	*program
	seed      uint64
	unguarded bool
	coverage  *coverage
	runs      []*run // that were judged; if one failed, it is the last
}

func (c *checker) draw(number int, scale float64) draw {
	return draw{seed: c.seed<<8 + uint64(number), scale: scale, unguarded: c.unguarded}
}

func (c *checker) check(ctx context.Context) (*Report, error) {
	var blank *run
	for i := 0; i < usualDraws && ctx.Err() == nil; i++ {
		r, seen, fault := c.observed(c.draw(i, 1))
		if fault != nil {
			return c.crashed(ctx, r, fault)
		}
		if err := r.differentiate(); err != nil {
			return nil, c.errorAt(r.machine.Statement.Span, "%v", err)
		}
		if r.isBlank() {
			blank = r
			continue
		}
		if wrong := c.judge(r, seen); wrong != nil {
			return c.failed(ctx, r, wrong)
		}
	}
	if c.runs == nil && blank != nil {
		return nil, c.explainBlank(blank)
	}
	for i, scale := range scales {
		if len(c.coverage.open()) == 0 || ctx.Err() != nil || i*c.runs[0].work > tape.MaxWork {
			break
		}
		d := c.draw(usualDraws+i, scale)
		d.unguarded = d.unguarded || scale != 1 // or the guards would show
		r, seen, fault := c.observed(d)
		if fault != nil || !c.coverage.gains(seen) || r.differentiate() != nil || r.isBlank() || !basic.AllFinite(tape.Numbers(r.handCells())) {
			continue
		}
		if wrong := c.judge(r, seen); wrong != nil && !r.isSlightlyOff() {
			return c.failed(ctx, r, wrong)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return c.passed(), nil
}

// observed runs the program, and returns the branches that it took too.
func (c *checker) observed(d draw) (*run, *coverage, *python.Error) {
	seen := newCoverage()
	d.prepare = seen.observe
	r, fault := c.run(d)
	r.prepare = nil
	return r, seen, fault
}

func (c *checker) judge(r *run, seen *coverage) (wrong []*claim) {
	c.runs = append(c.runs, r)
	c.coverage.add(r, seen)
	return r.wrong()
}

func (c *checker) explainBlank(r *run) error {
	if place, ok := r.machine.FirstNotFinite(r.loss); ok {
		return c.errorAt(place.Expression.Span, "the loss is %v at every draw, and this is the first value that is not finite: draw inputs that suit it, such as np.random.rand for probabilities", r.loss.X)
	}
	return c.errorAt(r.machine.Statement.Span, "the loss is %v and every slope is zero at every draw, so no slip could show: draw the inputs at random, with sizes near 1", r.loss.X)
}

// passed returns the report on runs that all agree. That is not OK if they left gradient arithmetic out.
func (c *checker) passed() *Report {
	const mostBranches = 20
	base := c.runs[0]
	report := c.report(base)
	open := c.coverage.open()
	for _, b := range open[:min(len(open), mostBranches)] {
		if c.coverage.hides(b, base) {
			report.Slips = []Slip{c.slip(b.node.Span, "No draw took the other side of this branch, so the gradient there is unchecked: draw inputs that reach it.")}
			return report.diagnosed("The gradient is right as far as it was reached.")
		}
		if b.isBound() || c.coverage.forward[b.node] {
			report.Notes = append(report.Notes, fmt.Sprintf("No draw took the other side of %s (%v).", b.node.Quote(), c.position(b.node.Span)))
		}
	}
	report.OK = true
	return report
}

// failed returns the report on a run with wrong claims, unless guards are all that they leave out.
func (c *checker) failed(ctx context.Context, r *run, wrong []*claim) (*Report, error) {
	if !r.unguarded && !slices.ContainsFunc(wrong, func(c *claim) bool { return !c.fits() }) && r.isSlightlyOff() {
		bare := &checker{program: c.program, seed: c.seed, coverage: newCoverage(), unguarded: true}
		if report, err := bare.check(ctx); err == nil && report.OK {
			report.Notes = append(report.Notes, fmt.Sprintf("That is with the guards left out: the constants of at most %g that keep a number off 0 or 1.", tape.MaxGuard))
			return report, nil
		}
	}
	report := c.report(r)
	if r.scale != 1 {
		report.Notes = append(report.Notes, fmt.Sprintf("It shows when the normal draws are multiplied by %g, which reaches another branch.", r.scale))
	}
	c.locate(ctx, r, wrong, report)
	return report.diagnosed(describe(r, wrong)), nil
}

// crashed returns the report on a program whose shapes do not fit, if an edit mends that.
func (c *checker) crashed(ctx context.Context, r *run, fault *python.Error) (*Report, error) {
	err := c.errorAt(fault.Expression.Span, "%s", fault.Cause.Message)
	if kind := fault.Cause.Type; kind != "ValueError" && kind != "IndexError" || !c.inFile(fault.Statement) {
		return nil, err
	}
	report := &Report{Report: gradcheck.Report{Misshapen: true, Rule: rule, Loss: math.NaN()}}
	if c.mend(ctx, r, report); report.Fix == "" {
		return nil, err
	}
	cause, _, _ := strings.Cut(err.Message, ": ")
	return report.diagnosed(fmt.Sprintf("The code stops in %v, since %s.", err.Position, cause)), nil
}
