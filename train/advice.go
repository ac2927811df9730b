package train

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/minimize"
)

// explain says whether the run did what was asked and, if not, why.
func (t *trainer) explain(run *Run, o outcome) {
	asked := t.Steps != 0 || o.tol == None || run.Network || o.batch > 0
	run.OK = run.Status == Converged || run.Status == EarlyStop || run.Status == StepLimit && asked
	if !run.OK {
		run.Advice = t.advice(run, o)
	} else if ending := t.ending(run, o); ending != "" {
		run.Notes = append(run.Notes, ending)
	}
	if run.OK && run.Network && o.kept > 0 && t.noBetterThanConstant(run.Train) {
		run.note("The network does no better than a constant, even on the training rows. %s", t.whyNothingIsLearnt())
	}
	if o.method == Descent && o.lastRate != o.firstRate {
		run.note("The automatic rate began at %.3g and adapted on the way.", o.firstRate)
	}
}

func (p *problem) noBetterThanConstant(s Score) bool {
	const margin = 0.02
	if !p.blank.model.Classifier {
		return s.R2 < margin
	}
	shares := p.train.ClassCounts()
	floats.Scale(1/p.train.Count(), shares)
	commonest := slices.Max(shares)
	// A rare class may never be the likeliest, and yet be told from the rest.
	return s.Accuracy < commonest+margin*(1-commonest) && s.Loss > (1-margin)*stat.Entropy(shares)
}

func (p *problem) whyNothingIsLearnt() string {
	const far = 10 // from 1: more than a network's usual start and rate allow for
	isLarge := func(m *tensor.Dense) bool { return floats.Norm(m.Float64s(), math.Inf(1)) > far }
	switch s := p.blank.structure; {
	case !p.blank.model.Classifier && !s.TargetUnits && isLarge(p.train.Y):
		return "Its targets are large: end it in Scope.InTargetUnits."
	case s.Form == graph.Raw && isLarge(p.train.X):
		return "It takes every column as it is: scale those that are no ids."
	case isBuiltIn(s.Spec):
		return "The features may not tell the target, or the rate or the penalty may not suit."
	}
	return "Check its rate, its loss, and that its layers start at random."
}

// ending says how to take a run that did what was asked, if that needs saying.
func (t *trainer) ending(run *Run, o outcome) string {
	switch {
	case o.heldOut > 0 && o.kept == 0 && t.From != nil:
		return fmt.Sprintf("The model is unchanged: no step did better on the %d training rows that were held out.", o.heldOut)
	case o.heldOut > 0 && o.kept == 0:
		return fmt.Sprintf("Nothing was learnt: no step did better than step 0 on the %d training rows that were held out. Try a linear model, or more rows.", o.heldOut)
	case o.heldOut > 0:
		const few = 50
		text := fmt.Sprintf("%d of the training rows were held out for validation. The model has the weights of step %d: no later ones did clearly better on them.", o.heldOut, o.kept)
		if o.heldOut < few {
			text += " So few are a rough guide: Settings.Folds tells better how good it is."
		}
		return text
	case run.Network && t.leftToAuto():
		return fmt.Sprintf("With under %d rows none is held out, so the network may only have memorised them.", leastToHoldOut)
	case run.Status == Converged:
		return ""
	case o.verdict.Escape != nil || t.unstable(o.lastRate):
		return t.advice(run, o)
	case run.Network:
		return "No rows were held out, so nothing kept the network from overfitting. Settings.EarlyStop does that."
	case o.batch == t.train.Rows():
		return "Steps in float32 have too few digits to show that a run has converged. To reach the optimum, take them in float64."
	case o.batch > 0:
		return "The noise of batches keeps a run from settling on the optimum. To reach that, leave out Settings.Batch."
	case o.tol != None:
		return t.advice(run, o)
	}
	return ""
}

// advice says why a run did not converge, and what to change. It never suggests a
// change that alters the optimum, unless there is none.
func (t *trainer) advice(run *Run, o outcome) string {
	s := o.state
	switch {
	case o.reason == minimize.Interrupted:
		return fmt.Sprintf("Interrupted at step %d, before converging.", s.Step)
	case t.unstable(o.lastRate):
		return fmt.Sprintf("The rate %.4g is above the stable limit %.3g, so descent diverges. Use a rate below that, or the automatic one.", o.lastRate, t.maxRate())
	case o.reason == minimize.Unbounded:
		return "The loss falls without end, so it has no minimum. Check its signs."
	case o.reason == minimize.Diverged:
		cure := "Use a smaller one, or the automatic one."
		if unit := t.blank.units.Scale; t.Solver == nil && unit > 2 {
			cure = fmt.Sprintf("The loss is in the target's units, so divide a usual rate by its variance, %.3g, or use the automatic one.", unit*unit)
		}
		return fmt.Sprintf("The loss grew from %.4g to %.4g: the rate %.4g is too large. %s", s.Start, s.Loss, o.lastRate, cure)
	case o.verdict.Escape != nil:
		return t.noMinimum(o.verdict.Escape, run.Train.Accuracy)
	case o.reason == minimize.Flat:
		return "The loss is flat around the starting weights, so there is no way to go. Rescale the target, or use a loss with a slope there."
	case o.reason == minimize.Saddle:
		return "The run is stuck on a saddle: there is no slope, but a lower loss lies nearby. Start the parameters at random, or use Settings.Method = Newton."
	case t.squares != nil && o.method == Descent && t.Solver == nil && o.tol != None:
		return fmt.Sprintf("Not converged: the loss is %.3g above the least possible, and this rate is forecast to need %s. Try %s.",
			t.squares.solution.Gap(s.W), countSteps(t.stepsNeeded(o.lastRate, o.tol)), t.cures(o))
	case o.reason == minimize.Oscillating && t.Rate != 0:
		return "Not converged: the loss goes up and down. Use a smaller rate, or the automatic one."
	}
	text := fmt.Sprintf("Not converged in %d steps", s.Step)
	if o.reason == minimize.Stalled {
		text = fmt.Sprintf("Not converged: after step %d no step lowers the loss, yet it cannot be shown to be the least", s.Step)
	}
	found := outliers(t.train, troublesome)
	if t.train.Targets() == 1 {
		found = append(found, outliersOf(t.train.Y, []string{t.train.Target.Name}, troublesome)...)
	}
	if len(found) > 0 {
		return fmt.Sprintf("%s. One value may be the cause: %v. If it is a mistake or a code, correct it or leave the row out.", text, found[0])
	}
	if gap := o.verdict.Gap; basic.Positive(gap) && o.reason == minimize.Stalled {
		text += fmt.Sprintf(" (the curvature promises %.2g less)", gap)
	}
	return fmt.Sprintf("%s. Try %s.", text, t.cures(o))
}

// cures lists the settings that may help a run that has not converged.
func (t *trainer) cures(o outcome) string {
	var cures []string
	if t.NoStandardize && o.method == Descent {
		cures = append(cures, "Settings.NoStandardize = false")
	}
	if o.outOfSteps() {
		cures = append(cures, "more Settings.Steps")
	}
	switch {
	case t.squares != nil:
		cures = append(cures, "Settings.Method = Exact")
	case o.method == Descent || t.Method == Newton:
		cures = append(cures, "Settings.Method = LBFGS")
	case t.Method == LBFGS && !t.blank.structure.Piecewise:
		cures = append(cures, "Settings.Method = Newton")
	default:
		cures = append(cures, "a larger Settings.Tol")
	}
	return basic.List(cures, "or")
}
