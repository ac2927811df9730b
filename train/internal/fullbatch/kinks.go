package fullbatch

import (
	"context"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/interior"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
)

// findKinks returns the loss in the form that the interior-point method takes, or nil if it has no
// such form. Each of its steps costs about as much as one of Newton's.
func (t *Trainer) findKinks() (*interior.Loss, error) {
	d, g := t.design, t.objective
	suits := d.Structure.Branches && !d.IsBuiltIn() && !d.Structure.Robust && g.HasLinearPredictor() && g.TwiceDifferentiable()
	if !suits || t.options.Method == journal.LBFGS || t.options.Tol == graph.None || g.Size() > design.MaxHessian || d.HessianWork() > design.MaxHessianWork {
		return nil, nil
	}
	// Beside one huge value, the method's sums keep too few digits of the other rows.
	swamped := make(chan bool, 1)
	go func() { swamped <- hasOutlier(d.Train.X) || hasOutlier(d.Train.Y) }()
	loss, err := interior.Find(g.Graph)
	if <-swamped {
		return nil, nil
	}
	return loss, err
}

func hasOutlier(m *tensor.Dense) bool {
	return m != nil && len(design.Outliers(m, make([]string, m.Shape()[1]))) > 0
}

// tryInteriorPoint goes on from an outcome by that method, and reports whether that has ended the run.
func (t *Trainer) tryInteriorPoint(ctx context.Context, o *journal.Outcome, j *journal.Journal) (ended bool, err error) {
	const steps = 150 // it seldom takes a fifth of these
	loss, err := t.kinks()
	if loss == nil {
		return false, err
	}
	method, err := interior.New(ctx, loss, o.State, t.options.Tol)
	if method == nil {
		return false, interrupt.Ignore(ctx, err)
	}
	limits := t.upTo(o.State, steps)
	j.Outlook.Total = limits.Steps
	o.Method, o.Reason = journal.Newton, o.State.Run(method, j, method, limits)
	o.Verdict = minimize.Verdict{Reason: o.Reason, AtKink: true}
	return o.Reason == minimize.Converged || o.Reason == minimize.Interrupted || o.State.Step >= t.options.Steps, nil
}
