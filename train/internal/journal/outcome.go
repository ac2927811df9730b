package journal

import (
	"time"

	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
)

// An Outcome is how a run ended.
type Outcome struct {
	Method    string // that took the last step
	Reason    minimize.Reason
	Verdict   minimize.Verdict  // the last, with any escape on the design
	Objective *design.Objective // which State belongs to
	State     *minimize.State
	// Weights are those to report, on the design. They are the state's, unless they were Refined after the last step.
	Weights []float64
	Refined bool

	FirstRate, LastRate float64 // NaN but for descent
	Kept                int     // the step whose weights the run ends with
	Batch, HeldOut      int     // rows in each batch and in the validation set, if it had those

	History []Point
	Path    []Waypoint
	Elapsed time.Duration
}

// OutOfSteps reports whether the run ended for want of more.
func (o Outcome) OutOfSteps() bool {
	return o.Reason == minimize.OutOfSteps || o.Reason == minimize.Oscillating
}

// Diverged reports whether the loss ran away, up or down.
func (o Outcome) Diverged() bool {
	return o.Reason == minimize.Diverged || o.Reason == minimize.Unbounded
}

// The names of the methods that take steps.
const (
	Descent = "descent"
	Newton  = "newton"
	LBFGS   = "lbfgs"
)
