package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/descent/descent/train/internal/minimize"
)

// A Method is a way to fit.
type Method string

// The methods.
const (
	// Auto descends if Solver, Rate, Steps, Tol or Batch is set. A network otherwise
	// takes Adam's steps on batches, until rows that it holds out stop improving. For
	// least squares it descends too, unless that is forecast not to converge within
	// the cap: then it gives the exact solution and says why. For any other model
	// it uses Newton, LBFGS or each in turn, whichever should be done soonest.
	// For a curve, Steps and Tol only bound Newton.
	Auto Method = ""
	// Descent lets the Solver take the steps.
	Descent Method = "descent"
	// Newton steps by the Hessian, which autodiff gives. It suits a smooth loss.
	// On residuals that are not linear it is the method of Levenberg and Marquardt.
	Newton Method = "newton"
	// LBFGS learns the curvature from the gradients. It copes with kinks too.
	LBFGS Method = "lbfgs"
	// Exact solves least squares directly.
	Exact Method = "exact"
)

// A methodEntry is all that it takes for the library, the command and the plots to offer a method.
type methodEntry struct {
	Method
	title string
	// stages returns its parts, in turn. It is nil for one that has a path of its own.
	stages func(*trainer) []stage
}

var methods = []methodEntry{
	{Descent, "gradient descent", nil},
	{Newton, "Newton's method", (*trainer).newtonAlone},
	{LBFGS, "L-BFGS", func(t *trainer) []stage { return []stage{limitedStage(limitedSteps), t.lastStage()} }},
	{Exact, "the exact solution", nil},
}

// Methods returns the names of all but [Auto].
func Methods() (names []string) {
	for _, m := range methods {
		names = append(names, string(m.Method))
	}
	return names
}

// Title names the method in a sentence.
func (m Method) Title() string { return m.entry().title }

func (m Method) entry() methodEntry {
	if i := slices.IndexFunc(methods, func(e methodEntry) bool { return e.Method == m }); i >= 0 {
		return methods[i]
	}
	return methodEntry{}
}

// A stage is a method, and how many steps it may take before the next takes over.
type stage struct {
	name   Method
	method minimize.Method
	steps  int
}

const (
	// Where these methods suit a loss, they need far fewer steps than this.
	newtonSteps, limitedSteps = 50, 50
	// Without the whole Hessian, one of Newton's steps costs dozens of L-BFGS's.
	patientSteps = 150
	// maxNewtonSteps is Newton's cap when it is all that was asked for.
	maxNewtonSteps = 10000

	// Up to tinyHessian multiply-adds, one in every step costs less than the extra steps
	// that L-BFGS takes. Up to cheapHessian, one more at the end is not noticed.
	tinyHessian, cheapHessian = 2e6, 5e7
)

// stages returns the methods to try in turn.
func (t *trainer) stages() []stage {
	if asked := t.Method.entry().stages; asked != nil {
		return asked(t)
	}
	newton, last := t.newtonStage(), t.lastStage()
	switch {
	case t.byResiduals():
		return []stage{newton, last}
	case !t.wholeHessian():
		return []stage{limitedStage(patientSteps), newton, last}
	case !t.hessianCostsUpTo(tinyHessian):
		return []stage{limitedStage(limitedSteps), newton, last}
	}
	return []stage{newton, last}
}

func (t *trainer) hessianCostsUpTo(work float64) bool {
	return t.wholeHessian() && float64(t.train.Rows())*math.Pow(float64(t.size()), 2) <= work
}

func (t *trainer) newtonStage() stage {
	if t.byResiduals() {
		return stage{Newton, new(minimize.Marquardt), maxNewtonSteps}
	}
	return stage{Newton, new(minimize.Newton), newtonSteps}
}

func (t *trainer) newtonAlone() []stage {
	newton := t.newtonStage()
	newton.steps = cmp.Or(t.Steps, maxNewtonSteps)
	return []stage{newton}
}

func limitedStage(steps int) stage { return stage{LBFGS, new(minimize.QuasiNewton), steps} }

// lastStage copes with anything, kinks too, given the steps.
func (t *trainer) lastStage() stage {
	return stage{LBFGS, &minimize.QuasiNewton{Kinks: t.blank.structure.Piecewise}, math.MaxInt32}
}
