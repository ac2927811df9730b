package train

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

func (p *problem) newRun(status Status, weights []float64) *Run {
	run := &Run{Status: status, Rate: math.NaN(), MaxRate: p.maxRate(), Rank: -1, Notes: slices.Clone(p.notes)}
	if p.solution != nil {
		run.Rank = p.solution.Rank
	}
	if status != Diverged {
		predictor := p.blank
		predictor.weights = slices.Clone(weights)
		run.Predictor = &predictor
	}
	return run
}

// report describes the run that has just ended.
func (d *descent) report(status Status, history []Point, stop *stopper, elapsed time.Duration) (run *Run, err error) {
	p, last := d.problem, history[len(history)-1]
	run = p.newRun(status, d.Weights)
	run.Steps, run.Rate, run.History, run.StepTime = last.Step, stop.pace.rate, history, elapsed
	run.Weights = named(d.Names(), p.blank.reported(d.Weights))
	if run.Train, err = p.blank.score(d.Graph, p.train, last.Train, p.blank.model.L2); err != nil {
		return nil, err
	}
	if p.test != nil {
		score, err := p.blank.score(d.test, p.test, last.Test, 0)
		if err != nil {
			return nil, err
		}
		run.Test = &score
	}

	run.OK = status == Converged || status == StepLimit && (p.Steps != 0 || p.Tol == None || p.blank.model.NoOptimum)
	switch advice := stop.advice(status, last); {
	case !run.OK:
		run.Advice = advice
	case status == StepLimit && (stop.separated(last.Train) || stop.unstable() || !p.blank.model.NoOptimum && p.Tol != None):
		run.Notes = append(run.Notes, advice)
	}
	if status == StepLimit && p.blank.model.NoOptimum {
		run.Notes = append(run.Notes, "A network has no optimum to reach, so stopping at the cap is normal. More --steps fit the training rows more closely.")
	}
	if stop.pace.kinked && status == Converged {
		run.Notes = append(run.Notes, "The loss has kinks. No lower loss was found nearby, but at a kink that does not prove the tolerance was met.")
	}
	if stop.pace.rate != stop.pace.firstRate {
		run.Notes = append(run.Notes, fmt.Sprintf("The automatic rate began at %.3g and adapted on the way.", stop.pace.firstRate))
	}
	return run, nil
}

// advice says why a run did not converge, and what to change.
func (s *stopper) advice(status Status, last Point) string {
	p, gap := s.problem, last.Train-min(s.lowest, s.best)
	standardize := ""
	if p.NoStandardize {
		standardize = " --standardize,"
	}
	switch {
	case status == Interrupted:
		return fmt.Sprintf("Interrupted at step %d, before converging.", last.Step)
	case s.unstable():
		return fmt.Sprintf("The rate %.4g is above the stable limit %.3g, so descent diverges. Use a rate below that, or --rate auto.", s.pace.rate, p.maxRate())
	case s.bottomless():
		return "The loss falls without end, so it has no minimum. Check its signs, or add a penalty with --l2."
	case status == Diverged:
		return fmt.Sprintf("The loss grew from %.4g to %.4g: the rate %.4g is too large. Use a smaller one, or --rate auto.", s.first, last.Train, s.pace.rate)
	case s.separated(last.Train):
		return "The classes are perfectly separable, so the loss has no minimum and the weights would grow without end. Add a penalty, such as --l2 0.001."
	case last.Step < s.limit && gap <= 0:
		return "The loss is flat around the starting weights, so descent has no way to go. Rescale the target, or use a loss with a slope there."
	case last.Step < s.limit:
		return fmt.Sprintf("Descent is stuck on a kink or a saddle, %.2g above the lowest loss nearby. "+
			"Allow that with a larger --tol, or smooth the loss, or start the parameters at random.", gap)
	case p.solution != nil && p.Solver == nil && s.tol != None:
		return fmt.Sprintf("Not converged: the loss is %.3g above the least possible, and this rate is forecast to need %s. Try%s more --steps, or --method exact.",
			p.solution.Gap(s.Weights), countSteps(p.stepsNeeded(s.pace.rate, s.tol)), standardize)
	case s.rose && p.Rate != 0:
		return "Not converged: the loss goes up and down. Use a smaller rate, or --rate auto."
	case p.blank.model.Classifier && p.blank.model.L2 == 0 && p.Steps == 0 && p.Rate == 0:
		return fmt.Sprintf("Not converged in %d steps. That usually means that some rows are perfectly separable, so the loss has no minimum. "+
			"Add a penalty, such as --l2 0.001; or try%s more --steps.", last.Step, standardize)
	}
	return fmt.Sprintf("Not converged in %d steps. Try%s more --steps, a larger --tol, or a penalty such as --l2 0.001.", last.Step, standardize)
}

func countSteps(steps float64) string {
	switch {
	case math.IsInf(steps, 0):
		return "endless steps"
	case steps < 1e7:
		return fmt.Sprintf("%.0f steps", steps)
	}
	return fmt.Sprintf("about %.2g steps", steps)
}

// annotate adds what a fit says about the data: the columns that add nothing,
// and the standard errors.
func (p *problem) annotate(run *Run) {
	note := func(format string, args ...any) { run.Notes = append(run.Notes, fmt.Sprintf(format, args...)) }
	if !p.blank.model.Linear && !p.NoStandardize {
		note("The weights are as trained, on standardised features.")
	}
	if levels := p.train.Target.Levels; len(levels) == 2 && len(run.Weights) == len(p.blank.names()) {
		note("A positive weight favours %q over %q.", levels[1], levels[0])
	}
	if p.blank.model.L2 > 0 && p.test != nil {
		note("The training loss includes the L2 penalty, and the test loss does not.")
	}
	if !p.blank.model.Classifier && math.IsNaN(run.Train.R2) && run.Status != Diverged {
		note("R² is undefined, because the target does not vary.")
	}
	s := p.solution
	if s == nil || run.Status == Diverged {
		return
	}
	constants := s.Constants()
	if len(constants) > 0 {
		note("Constant, and so adding nothing: %s.", strings.Join(constants, ", "))
	}
	if s.Rank+len(constants) < len(s.Weights) && p.blank.model.L2 == 0 {
		note("The %d columns have rank %d, so many weights fit equally well. Descent from zero tends to the smallest.", len(s.Weights), s.Rank)
	}
	if relations := s.Relations(); len(relations) > 0 {
		note("Dependent columns: %s.", strings.Join(relations, "; "))
	}
	if relations := s.NearRelations(); len(relations) > 0 {
		note("Nearly dependent columns, whose weights are very sensitive to the data: %s.", strings.Join(relations, "; "))
	}
	if run.Status != Converged && run.Status != Solved {
		return
	}
	errs, err := s.StdErrors()
	if err != nil {
		reason := err.Error()
		note("%s%s.", strings.ToUpper(reason[:1]), reason[1:])
	} else if slices.ContainsFunc(errs, math.IsNaN) {
		note("Standard errors are undefined for the weights that the data does not determine.")
	}
	for i, e := range errs {
		run.Weights[i].StdError = e
	}
}

func named(names []string, values []float64) []Weight {
	weights := make([]Weight, len(values))
	for i, v := range values {
		weights[i] = Weight{Name: names[i], Value: v, StdError: math.NaN()}
	}
	return weights
}
