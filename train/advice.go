package train

import (
	"fmt"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/minimize"
)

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
		return fmt.Sprintf("The loss grew from %.4g to %.4g: the rate %.4g is too large. Use a smaller one, or the automatic one.", s.Start, s.Loss, o.lastRate)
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
