// Package train fits models to data sets, by gradient descent, by second-order
// methods, or exactly where they are least squares, and saves what it has fitted.
//
// [Fit] makes one run and [Sweep] one for each of many rates. A run that
// diverges, runs out of steps or is cancelled is not an error: its [Status]
// says what happened and its notes say what to change.
//
// To read the code, start with fit.go, which runs the stages in turn. plan.go decides which way a fit
// will go, and each stage is a package under internal.
package train

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/inference"
	"github.com/descent/descent/train/internal/minimize"
)

// None stands for zero in [Settings.Steps], [Settings.Tol] and a [graph.Model]'s L2,
// where zero itself means the default.
const None = graph.None

// Validated stands for a [graph.Model]'s L1 or L2, to have that chosen by cross-validation on
// the training rows.
const Validated = graph.Validated

// Settings adjust training. The zero value is good.
type Settings struct {
	// NoStandardize trains on the features as they are.
	NoStandardize bool
	// NoIntercept leaves out the column of ones.
	NoIntercept bool

	// Method is [Auto] by default.
	Method Method
	// Solver returns a new solver with the given rate. The default is gorgonia's
	// [Vanilla], or [Adam] for a network that stops early; [Momentum] is another.
	Solver func(rate float64) G.Solver
	// Rate is the learning rate. By default it is chosen from the spectrum for least
	// squares, and otherwise follows the curvature from step to step.
	Rate float64
	// Steps caps the number of steps. The default is a fixed amount of arithmetic.
	Steps int
	// Tol ends a run whose loss is within this share of the least possible. The
	// default is 10⁻¹² for a fit and 10⁻⁶ for a sweep; [None] uses all the steps.
	Tol float64
	// Batch is the number of rows in each step of descent, shuffled by the seed. The
	// default is all of them, except for a network that stops early.
	Batch int
	// EarlyStop keeps a network stopping early although Rate is set, or Method is [Descent].
	EarlyStop bool
	// Errors is [Classical] to take the model's word for its noise, which says that a typed loss is
	// a negative log-likelihood, or [Sandwich] for robust errors. By default least squares, curves
	// and the built-in likelihoods get classical errors, and any other loss robust ones.
	Errors ErrorKind
	// Weighting says what the Weights of the rows mean. That changes only the standard errors.
	Weighting Weighting
	// Folds, if set, also scores the fit by cross-validation, in [Run.CV].
	Folds int

	// Float32 takes the steps in that type, which is about twice as fast for a network.
	// Scores and predictions are still in float64.
	Float32 bool
	// From is a fitted model to go on from. The run keeps its scaler and its classes, and
	// starts at its weights.
	From *Predictor

	// NoCompress makes least squares step on all the rows, not on their triangle.
	NoCompress bool
	// NoHistory saves the time that it takes to record the losses.
	NoHistory bool
	// KeepPath records the weights on the way, in [Run.Path], for [NewLandscape].
	KeepPath bool
	// RandomStart starts at random the parameters that would start at zero.
	RandomStart bool
	// Seed sets the parameters that start at random, the batches and the folds.
	Seed uint64
	// Progress, if set, is called now and then. Calls do not overlap.
	Progress func(Progress)
}

// A Weighting says what the weights of a set's rows mean.
type Weighting = inference.Weighting

// The weightings.
const (
	// Counts say that a row stands for so many equal rows.
	Counts = inference.Counts
	// Precisions say that a row is one observation, as in weighted least squares. Its weight is its
	// precision, up to a factor; or the exposure of a Poisson rate; or the trials of a proportion.
	Precisions = inference.Precisions
	// ErrorBars are precisions that are known in full: each is 1/σ². A fit then reports χ².
	ErrorBars = inference.ErrorBars
)

// Vanilla returns gorgonia's VanillaSolver, which subtracts the rate times the gradient.
func Vanilla(rate float64) G.Solver { return minimize.Vanilla(rate) }

// Momentum returns gorgonia's solver with a momentum of 0.9.
func Momentum(rate float64) G.Solver { return G.NewMomentum(G.WithLearnRate(rate)) }

// Adam returns gorgonia's Adam solver with its usual decay rates.
func Adam(rate float64) G.Solver { return G.NewAdamSolver(G.WithLearnRate(rate)) }

// ErrNotLeastSquares is the error for the [Exact] method on any other model.
var ErrNotLeastSquares = message.Errorf("only the linear model has an exact solution, and only without Model.L1: leave out Settings.Method = Exact")

// Check reports what is wrong with s. [Fit] and [Sweep] call it too.
func (s Settings) Check() error {
	mayDescend := s.Method == Auto || s.Method == Descent
	switch {
	case s.Method != Auto && s.Method.Title() == "":
		return fmt.Errorf("there is no method %q: use %s", s.Method, basic.List(Methods(), "or"))
	case s.Rate != 0 && !basic.Positive(s.Rate):
		return fmt.Errorf("the rate is %v: it must be positive and finite", s.Rate)
	case s.Steps < None:
		return fmt.Errorf("the cap is %d steps: it cannot be negative", s.Steps)
	case s.Tol != None && s.Tol != 0 && !basic.Positive(s.Tol):
		return fmt.Errorf("the tolerance is %v: it must be positive and finite", s.Tol)
	case s.Errors != "" && s.Errors != Classical && s.Errors != Sandwich:
		return fmt.Errorf("%q errors cannot be asked for: use %s or %s ones", s.Errors, Classical, Sandwich)
	case s.Batch < 0:
		return fmt.Errorf("a batch has %d rows: it cannot be negative", s.Batch)
	case s.Folds != 0 && (s.Folds < 2 || s.Folds > maxFolds):
		return message.Errorf("Settings.Folds is %d: it must be from 2 to %d", s.Folds, maxFolds)
	case s.Batch != 0 && !mayDescend:
		return message.Errorf("the %s method uses all the rows at once: leave out Settings.Batch", s.Method)
	case s.Float32 && !mayDescend:
		return fmt.Errorf("the %s method needs the digits of float64: only descent takes float32", s.Method)
	case s.EarlyStop && (!mayDescend || s.Tol != 0):
		return message.Errorf("Settings.EarlyStop goes by rows that are held out from descent: leave out Settings.Method and Settings.Tol")
	case s.From != nil && s.Folds != 0:
		return message.Errorf("the model to go on from may have seen the rows of every fold: leave out Settings.Folds")
	case s.Method == Exact && s.steersDescent():
		return message.Errorf("the exact method takes no steps: leave out Settings.Rate, Settings.Steps, Settings.Tol and Settings.Solver")
	case !mayDescend && (s.Rate != 0 || s.Solver != nil):
		return message.Errorf("the %s method sizes its own steps: leave out Settings.Rate and Settings.Solver", s.Method)
	}
	return nil
}

// steersDescent reports whether the caller has said anything of how to take steps.
func (s Settings) steersDescent() bool {
	return s.Rate != 0 || s.Steps != 0 || s.Tol != 0 || s.Solver != nil || s.Batch != 0
}
