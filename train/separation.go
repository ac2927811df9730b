package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/inference"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/rare"
	"github.com/descent/descent/train/internal/tune"
)

// A loss has no minimum if some rows can be separated from the rest: weights then grow without end.
// Unless penalties are forbidden, the model is fitted again. If the rows are those of some levels, only
// their weights are restrained. Failing that, a classifier gets a penalty on all of them.

// restrainRareLevels returns the outcome of that fit, or the first one if no levels account for it.
func restrainRareLevels(ctx context.Context, j *job, d *design.Design, from []float64, first journal.Outcome) (o journal.Outcome, err error) {
	var levels []rare.Level
	for o = first; o.Reason == minimize.NoMinimum; {
		var more []rare.Level
		if more, from, err = rare.Hold(d, inference.Escaping(d, o.Verdict.Escape), from); err != nil || more == nil {
			return first, err
		}
		levels = append(levels, more...)
		if o, err = takeSteps(ctx, d, from, j.plan); err != nil {
			return o, err
		}
	}
	if levels == nil || o.Reason != minimize.Converged && o.Reason != minimize.Interrupted {
		return first, nil
	}
	var names []string
	for _, level := range levels {
		names = append(names, level.Name)
	}
	j.notes.Add("No finite weight exists for %s, whose rows are perfectly separable: they lack a class, or any count. Only there is the weight "+
		"restrained, and it has no standard error. The other weights are as if it were infinite.", basic.ListSome(slices.Compact(names)))
	o.Refined = true
	o.Weights, err = rare.Restrain(ctx, d, levels, o.Weights)
	return o, err
}

// separable is the error that ends the first fit of a classifier that needs the penalty. Its text is the finding.
type separable string

func (s separable) Error() string { return string(s) }

// fitWithPenalty makes the second fit.
func fitWithPenalty(ctx context.Context, first design.Problem, s Settings, finding separable) (*Run, error) {
	with := func(l2 float64, strength string) (*Run, error) {
		m := first.Model
		m.L2 = l2
		problem, p, err := newProblem(m, first.Train, first.Test, s)
		if err != nil {
			return nil, err
		}
		note := message.New("%s So it gets an L2 penalty%s. Model.L2 = None forbids that.", string(finding), strength)
		return fit(ctx, problem, p, message.Notes{note})
	}
	run, err := with(Validated, "")
	if errors.Is(err, tune.ErrTooFewRows) {
		l2 := 0.5 / first.Train.Count() // as if each weight had a standard-normal prior
		return with(l2, fmt.Sprintf(", of %.3g, since the rows are too few to choose one by", l2))
	}
	return run, err
}

// findSeparation returns [separable] if a run has shown that it needs the penalty.
func findSeparation(d *design.Design, p plan, o journal.Outcome, run *Run) error {
	if !p.mayPenalise || run.Status != StepLimit || run.OK || o.Verdict.Escape == nil {
		return nil
	}
	if finding, cause := describeEscape(d, o.Verdict.Escape, run.Train.Accuracy); cause == nil {
		return separable(finding)
	}
	return nil
}

// foreseeSeparation does the same before a run in batches, which cannot show that. A fit to all
// the rows at once can.
func foreseeSeparation(ctx context.Context, problem design.Problem, p plan) error {
	if !p.mayPenalise || p.route != inBatches || p.Steps != 0 || problem.Structure.Network {
		return nil
	}
	d, from, err := p.buildForRefits(ctx, problem.Model, problem.Train, nil)
	if err != nil {
		return err
	}
	defer d.Close()
	whole := &job{problem: d.Problem, plan: p.forRefits()}
	o, err := takeSteps(ctx, d, from, whole.plan)
	if err != nil || o.Verdict.Escape == nil {
		return cmp.Or(err, ctx.Err())
	}
	run, err := report(ctx, whole, d, o)
	if err != nil {
		return err
	}
	return findSeparation(d, p, o, run)
}

// noMinimum words the finding that the loss falls for ever along some direction, and
// its cure.
func noMinimum(d *design.Design, escape []float64, accuracy float64) message.Text {
	if d.Train.Targets() == 1 && !d.Model.NoData {
		if y := d.Train.Y.Float64s(); slices.Min(y) == slices.Max(y) {
			return message.New("The loss has no minimum, and the target is the same in every row. Give it rows in which that varies.")
		}
	}
	finding, cause := describeEscape(d, escape, accuracy)
	if cause != nil {
		return message.New("No minimum was found, and one value is the likely cause: %v. If it is a mistake or a code, correct it or leave the row out.", cause)
	}
	if d.Model.HasL2() {
		return message.New("The loss has no minimum, even with a penalty, which spares the intercept. Check that the target varies, and has rows of every class.")
	}
	if accuracy != 1 && d.Structure.Linear {
		return message.New("%s Add a penalty with Model.L2 = Validated, or leave out or merge what is named.", finding)
	}
	return message.New("%s Add a penalty with Model.L2 = Validated.", finding)
}

// describeEscape names what grows without end, unless one huge value is the cause.
func describeEscape(d *design.Design, escape []float64, accuracy float64) (finding string, cause *design.Outlier) {
	names := inference.Escaping(d, escape)
	for _, value := range design.Outliers(d.Train.X, d.Train.Features()) {
		if slices.Contains(names, value.Column) {
			return "", &value
		}
	}
	finding = "The loss has no minimum: it goes on falling as the weights grow without end"
	switch {
	case accuracy == 1:
		finding = "The classes are perfectly separable, so the loss has no minimum"
	case d.Model.Classifier:
		finding = "Some rows are perfectly separable from the other classes, so the loss has no minimum"
	}
	return fmt.Sprintf("%s, and no finite weight exists for %s.", finding, basic.ListSome(names)), nil
}
