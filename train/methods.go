package train

import "github.com/descent/descent/train/internal/journal"

// A Method is a way to fit.
type Method string

// The methods.
const (
	// Auto chooses. A network takes Adam's steps on batches, until its validation loss stops
	// falling, unless Rate or Tol asks for plain descent. Any other model descends if Solver,
	// Rate, Steps, Tol or Batch is set, but for a curve Steps and Tol only bound Newton.
	// Least squares descends too, unless that is forecast not to converge within the cap: then
	// it gives the exact solution and says why. The rest use Newton, LBFGS or each in turn,
	// whichever should be done soonest.
	Auto Method = ""
	// Descent lets the Solver take the steps.
	Descent Method = journal.Descent
	// Newton steps by the Hessian, which autodiff gives. It suits a smooth loss.
	// On residuals that are not linear it is the method of Levenberg and Marquardt.
	Newton Method = journal.Newton
	// LBFGS learns the curvature from the gradients. It copes with kinks too.
	LBFGS Method = journal.LBFGS
	// Exact solves least squares directly.
	Exact Method = "exact"
)

// methods has all that it takes for the command and the plots to offer a method.
var methods = []struct {
	Method
	title string
}{{Descent, "gradient descent"}, {Newton, "Newton's method"}, {LBFGS, "L-BFGS"}, {Exact, "the exact solution"}}

// Methods returns the names of all but [Auto].
func Methods() (names []string) {
	for _, m := range methods {
		names = append(names, string(m.Method))
	}
	return names
}

// Title names the method in a sentence.
func (m Method) Title() string {
	for _, known := range methods {
		if known.Method == m {
			return known.title
		}
	}
	return ""
}
