package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/inference"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minibatch"
	"github.com/descent/descent/train/internal/minimize"
)

// An ending is all that it takes to say how a run of steps went.
type ending struct {
	plan   plan
	design *design.Design
	journal.Outcome
	run *Run
}

// explain says whether the run did what was asked and, if not, why.
func (e ending) explain(ctx context.Context) {
	run, notes := e.run, message.Notes{}
	asked := e.plan.Steps != 0 || e.plan.tol == None || run.Network || e.Batch > 0
	run.OK = run.Status == Converged || run.Status == EarlyStop || run.Status == StepLimit && asked
	if !run.OK {
		run.Advice = e.advice().In(ctx)
	} else if caveat := e.caveat(); !caveat.IsEmpty() {
		notes = append(notes, caveat)
	}
	if run.OK && run.Network && e.Kept > 0 && noBetterThanConstant(&e.design.Problem, run.Train) {
		notes.Add("The network does no better than a constant, even on the training rows. %s", whyNothingIsLearnt(&e.design.Problem))
	}
	if run.Method == Descent && e.LastRate != e.FirstRate {
		notes.Add("The automatic rate began at %.3g and adapted on the way.", e.FirstRate)
	}
	run.Notes = append(run.Notes, notes.In(ctx)...)
}

func noBetterThanConstant(p *design.Problem, s Score) bool {
	const margin = 0.02
	if !p.Model.Classifier {
		return s.R2 < margin
	}
	shares := p.Train.ClassCounts()
	floats.Scale(1/p.Train.Count(), shares)
	commonest := slices.Max(shares)
	// A rare class may never be the likeliest, and yet be told from the rest.
	return s.Accuracy < commonest+margin*(1-commonest) && s.Loss > (1-margin)*stat.Entropy(shares)
}

func whyNothingIsLearnt(p *design.Problem) string {
	const far = 10 // from 1: more than a network's usual start and rate allow for
	isLarge := func(m *tensor.Dense) bool { return floats.Norm(m.Float64s(), math.Inf(1)) > far }
	switch s := p.Structure; {
	case !p.Model.Classifier && !s.TargetUnits && isLarge(p.Train.Y):
		return "Its targets are large: end it in Scope.InTargetUnits."
	case s.Form == graph.Raw && isLarge(p.Train.X):
		return "It takes every column as it is: scale those that are no ids."
	case p.IsBuiltIn():
		return "The features may not tell the target, or the rate or the penalty may not suit."
	}
	return "Check its rate, its loss, and that its layers start at random."
}

// caveat says how to take a run that did what was asked, if that needs saying.
func (e ending) caveat() message.Text {
	switch {
	case e.HeldOut > 0 && e.Kept == 0 && e.plan.From != nil:
		return message.New("The model is unchanged: no step did better on the %d training rows that were held out.", e.HeldOut)
	case e.HeldOut > 0 && e.Kept == 0:
		return message.New("Nothing was learnt: no step did better than step 0 on the %d training rows that were held out. Try a linear model, or more rows.", e.HeldOut)
	case e.HeldOut > 0:
		const few = 50
		text := message.New("%d of the training rows were held out for validation. The model has the weights of step %d: no later ones did clearly better on them.", e.HeldOut, e.Kept)
		if e.HeldOut < few && e.plan.From == nil {
			return message.New("%v So few are a rough guide: Settings.Folds tells better how good it is.", text)
		}
		return text
	case e.run.Network && e.plan.wantsEarlyStop:
		return message.New("With under %d rows none is held out, so the network may only have memorised them.", minibatch.LeastToHoldOut)
	case e.run.Status == Converged:
		return message.Text{}
	case e.Verdict.Escape != nil || e.plan.unstable(e.LastRate):
		return e.advice()
	case e.run.Network:
		return message.New("No rows were held out, so nothing kept the network from overfitting. Settings.EarlyStop does that.")
	case e.Batch == e.design.Train.Rows():
		return message.New("Steps in float32 have too few digits to show that a run has converged. To reach the optimum, take them in float64.")
	case e.Batch > 0:
		return message.New("The noise of batches keeps a run from settling on the optimum. To reach that, leave out Settings.Batch.")
	case e.plan.tol != None:
		return e.advice()
	}
	return message.Text{}
}

// advice says why a run did not converge, and what to change. It never suggests a
// change that alters the optimum, unless there is none.
func (e ending) advice() message.Text {
	s := e.State
	switch {
	case e.Reason == minimize.Interrupted:
		return message.New("Interrupted at step %d, before converging.", s.Step)
	case e.plan.unstable(e.LastRate):
		return message.New("The rate %.4g is above the stable limit %.3g, so descent diverges. Use a rate below that, or the automatic one.", e.LastRate, e.run.MaxRate)
	case e.Reason == minimize.Unbounded:
		return message.New("The loss falls without end, so it has no minimum. Check its signs.")
	case e.Reason == minimize.Diverged:
		cure := message.New("Use a smaller one, or the automatic one.")
		if unit := e.design.Units.Scale; e.plan.Rate == 0 {
			cure = message.New("It was chosen automatically: give a smaller Settings.Rate.")
		} else if e.plan.Solver == nil && unit > 2 {
			cure = message.New("The loss is in the target's units, so divide a usual rate by its variance, %.3g, or use the automatic one.", unit*unit)
		}
		return message.New("The loss grew from %.4g to %.4g: the rate %.4g is too large. %v", s.Start, s.Loss, e.LastRate, cure)
	case e.Reason == minimize.Drifted:
		return message.New("Not converged: the data does not determine %s, which can grow on without changing the loss. "+
			"Simplify the model, add data, or give Model.Start other values.", basic.ListSome(inference.Escaping(e.design, e.Verdict.Escape)))
	case e.Verdict.Escape != nil:
		return noMinimum(e.design, e.Verdict.Escape, e.run.Train.Accuracy)
	case e.Reason == minimize.Flat:
		return message.New("The loss is flat around the starting weights, so there is no way to go. Rescale the target, or use a loss with a slope there.")
	case e.Reason == minimize.Saddle:
		return message.New("The run is stuck on a saddle: there is no slope, but a lower loss lies nearby. Start the parameters at random, or use Settings.Method = Newton.")
	case e.plan.forecast != nil && e.plan.tol != None:
		return message.New("Not converged: the loss is %.3g above the least possible, and this rate is forecast to need %s. Try %v.",
			e.design.Squares.Solution.Gap(s.W), countSteps(e.plan.stepsNeeded(e.LastRate)), e.cures())
	case e.Reason == minimize.Oscillating && e.plan.Rate != 0:
		return message.New("Not converged: the loss goes up and down. Use a smaller rate, or the automatic one.")
	}
	text := fmt.Sprintf("Not converged in %d steps", s.Step)
	if e.Reason == minimize.Stalled {
		text = fmt.Sprintf("Not converged: after step %d no step lowers the loss, yet it cannot be shown to be the least", s.Step)
	}
	set := e.design.Train
	found := design.Outliers(set.X, set.Features())
	if set.Targets() == 1 {
		found = append(found, design.Outliers(set.Y, []string{set.Target.Name})...)
	}
	if len(found) > 0 {
		return message.New("%s. One value may be the cause: %v. If it is a mistake or a code, correct it or leave the row out.", text, found[0])
	}
	if gap := e.Verdict.Gap; basic.Positive(gap) && e.Reason == minimize.Stalled {
		text += fmt.Sprintf(" (the curvature promises %.2g less)", gap)
	}
	return message.New("%s. Try %v.", text, e.cures())
}

// cures lists the settings that may help a run that has not converged.
func (e ending) cures() message.Text {
	var cures message.Notes
	descended := e.run.Method == Descent
	if descended && !e.design.Standardized {
		cures.Add("Settings.NoStandardize = false")
	}
	if e.OutOfSteps() {
		cures.Add("more Settings.Steps")
	}
	switch {
	case e.design.Squares.Solution != nil:
		cures.Add("Settings.Method = Exact")
	case descended || e.plan.Method == Newton:
		cures.Add("Settings.Method = LBFGS")
	case e.plan.Method == LBFGS && !e.design.Structure.Piecewise:
		cures.Add("Settings.Method = Newton")
	default:
		cures.Add("a larger Settings.Tol")
	}
	return message.List(cures, "or")
}
