// Package gradcheck sets three gradients side by side: gorgonia's symbolic one,
// one derived by hand, and central differences. Where they disagree it says why,
// and looks for the least change that mends a typed formula.
package gradcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
)

// Settings adjust a check. The zero value is good.
type Settings struct {
	// Hand is a formula for the gradient of the whole loss, penalty included. It
	// sees the loss's definitions, and defines dNAME for each parameter that it
	// covers; with one parameter its last expression will do. By default the
	// model's own is checked, if it has one.
	Hand string
	// Hessian is a formula for the second derivatives of a model whose one
	// parameter is a vector or a number.
	Hessian string
	// At gives the one point to check at, as in "x = [-1.2, 1], s = 3". Parameters
	// that it leaves out are random. The default is as many random points as it
	// takes for every term and every branch to show.
	At string
	// AtZero checks at w = 0, where a wrong multiple of w cannot show.
	AtZero bool
	// Seed chooses the points and the directions.
	Seed uint64
	// Steps asks for [Report.Steps].
	Steps bool
}

// Check compares the gradients of m on d. A disagreement is a report that is
// not OK. An error means that there was nothing to compare. The check is made in
// float64, and with any noise, such as dropout's, held still.
//
// A hand derivative may leave out a typed loss's numerical guards, such as the 1e-15
// of log(p + 1e-15). The report is then for the loss without them, and a note says so.
func Check(ctx context.Context, m graph.Model, d graph.Data, s Settings) (*Report, error) {
	subject, err := newSubject(ctx, m, d)
	if err != nil {
		return nil, err
	}
	defer subject.close()
	if labelled, note := withComparedLabels(subject.given); note != "" {
		r, err := Check(ctx, m, labelled, s)
		if r != nil {
			r.Notes = slices.Insert(r.Notes, 0, note)
		}
		return r, err
	}
	r, err := subject.check(ctx, s)
	if errors.Is(err, errUndefined) && slices.ContainsFunc(subject.given.g.Spec.Givens, isOneNumber) {
		if positive := subject.version(redrawn); positive != nil {
			return Check(ctx, positive.model, positive.data, s)
		}
	}
	if err != nil || r.OK {
		return r, err
	}
	c := &checker{subject: subject, random: rand.New(rand.NewPCG(s.Seed, 1))}
	if r = c.reconsider(ctx, s, r); !r.OK {
		subject.tryOtherLabels(ctx, s, r)
	}
	return r, ctx.Err()
}

// check checks the gradient, and any Hessian, of the loss just as it is.
func (s *subject) check(ctx context.Context, settings Settings) (*Report, error) {
	if settings.Hessian != "" {
		if err := checkHasHessian(s.given.g); err != nil {
			return nil, err
		}
	}
	random := rand.New(rand.NewPCG(settings.Seed, 1))
	r, err := (&checker{subject: s, random: random, text: settings.Hand}).check(ctx, settings)
	if err != nil || settings.Hessian == "" {
		return r, err
	}
	settings.Steps = false
	r.Hessian, err = (&checker{subject: s, random: random, text: settings.Hessian, ofHessian: true}).check(ctx, settings)
	if err != nil {
		return nil, err
	}
	if r.OK {
		r.OK, r.Diagnosis, r.Fix = r.Hessian.OK, r.Hessian.Diagnosis, r.Hessian.Fix
	}
	return r, nil
}

// A checker checks the gradient or the Hessian.
type checker struct {
	*subject
	random    *rand.Rand
	ofHessian bool   // it is the Hessian
	text      string // the typed formula, if there is one
	parts     []part // none if there is no hand derivative
	answer    answer
	names     []string // of the weights, once they are needed
	unreached string   // a branch of the typed formula that no point has shown
}

func (c *checker) noun() string {
	if c.ofHessian {
		return "Hessian"
	}
	return "gradient"
}

func (c *checker) check(ctx context.Context, s Settings) (*Report, error) {
	r := &Report{Rule: rule}
	hand, err := c.prepare(r)
	if err != nil {
		return nil, err
	}
	points, err := c.choosePoints(ctx, s, r)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), explainFailure(ctx, c.given.g, err))
	}
	misshapen := evaluate(hand, points)
	if misshapen != nil && !errors.Is(misshapen, formula.ErrShape) {
		return nil, misshapen
	}
	if slices.ContainsFunc(points, func(p *point) bool { return p.overflowed }) {
		r.Notes = append(r.Notes, "The hand "+c.noun()+" is NaN or infinite for some large weights, so it is not checked there.")
	}
	shown, err := c.compare(ctx, points, r)
	if err != nil {
		return nil, err
	}
	if s.Steps {
		if r.Steps, err = shown.steps(ctx, shown.direction(c.random, 0, len(shown.w))); err != nil {
			return nil, err
		}
	}
	if r.Diagnosis, err = c.diagnoseAutodiff(ctx, r.Coordinates); err != nil {
		return nil, err
	}
	if r.Diagnosis == "" && (misshapen != nil || slices.ContainsFunc(r.Coordinates, Coordinate.handFails)) {
		r.Diagnosis = "The hand " + c.noun() + " is wrong."
		if !c.terse {
			c.diagnose(ctx, hand, shown, points, misshapen, r)
		}
	}
	if r.Diagnosis == "" && c.unreached != "" {
		r.Diagnosis = fmt.Sprintf("No point reached the branch where %s, so what the hand %s computes there cannot be called right. "+
			"Give data or givens that reach it, or leave it out.", c.unreached, c.noun())
	}
	r.OK = r.Diagnosis == ""
	return r, ctx.Err()
}

// prepare returns the typed derivation, or else the model's, or else nil.
func (c *checker) prepare(r *Report) (hand derivation, err error) {
	switch {
	case c.text != "":
		if c.parts, err = c.findParts(c.text); err != nil {
			return nil, err
		}
		hand, r.Formula = c.read(c.text).at, c.text
	case c.given.model.Hand.Gradient != nil:
		for i := range c.given.g.Layout {
			c.parts = append(c.parts, part{param: i})
		}
		hand, r.Formula = c.modelGradient, c.given.modelFormula()
	default:
		return nil, nil
	}
	if r.Uncovered = c.uncovered(); r.Uncovered != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("The hand gradient does not cover %s: define d%s to check that too.", basic.List(r.Uncovered, "and"), r.Uncovered[0]))
	}
	c.answer = c.newAnswer()
	return hand, nil
}

func (c *checker) choosePoints(ctx context.Context, s Settings, r *Report) ([]*point, error) {
	switch {
	case s.AtZero || s.At != "":
		p, err := c.chosenPoint(ctx, s)
		return []*point{p}, err
	case c.parts == nil:
		return c.usual(ctx, c.given)
	}
	goals := c.goals(c.text)
	points, notes, err := c.points(ctx, goals)
	r.Notes, c.unreached = append(r.Notes, notes...), unreached(goals)
	return points, err
}

// visit returns the point w of v, with steps that are stretched by a factor.
func (c *checker) visit(ctx context.Context, v *version, w []float64, stretch float64) (*point, error) {
	scales := slices.Clone(v.scales)
	for i := range scales {
		scales[i] *= stretch
	}
	p, err := visit(v.g, v.g.Forward, w, scales)
	if err != nil {
		return nil, err
	}
	p.on = v
	if c.ofHessian {
		err = p.useHessian(ctx)
	}
	return p, err
}
