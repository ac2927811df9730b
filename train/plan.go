package train

import (
	"cmp"
	"reflect"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/fullbatch"
	"github.com/descent/descent/train/internal/minibatch"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/lstsq"
)

// A route is a way for a fit to go.
type route string

const (
	exactly     route = "exactly"      // solve least squares, and take no steps
	byDescent   route = "by descent"   // on all the rows at once
	inBatches   route = "in batches"   // by descent in rounds, which float32 and dropout need too
	byCurvature route = "by curvature" // Newton's method or L-BFGS
)

// A plan is all that is decided about a fit before it takes a step. [newPlan] makes it from the
// settings and the model's structure, and [plan.after] completes it once the data is factored.
type plan struct {
	// Settings are the caller's, but a Solver that is the default is nil.
	Settings
	route route
	tol   float64 // or None

	wantsEarlyStop bool // it is a network, and the caller has not asked for plain descent
	stopsEarly     bool // and it has rows to spare
	onlyBatches    bool // it is a network, and no graph needs all the rows
	mayRestrain    bool // a level that has no finite weight gets one
	mayPenalise    bool // it is a classifier that gets an L2 penalty if it still has no minimum
	maySolve       bool // it is least squares, and the caller has left the method open
	refits         bool // it serves another fit, and nothing is reported of it
	wants          design.Wants

	budget   budget
	forecast *lstsq.Forecast // of its own steps, or nil
}

func newPlan(s Settings, m graph.Model, structure graph.Structure, rows int) (plan, error) {
	p := plan{Settings: s, tol: cmp.Or(s.Tol, fullbatch.FitTol), budget: usualBudget}
	ridge := structure.LeastSquares && !m.HasL1()
	smallBatches := s.Batch > 0 && s.Batch < rows
	p.wantsEarlyStop = structure.Network && (s.EarlyStop || s.Method == Auto && s.Rate == 0 && s.Tol == 0)
	p.stopsEarly = p.wantsEarlyStop && rows >= minibatch.LeastToHoldOut
	p.onlyBatches = structure.Network && (p.stopsEarly || smallBatches) && s.Tol <= 0
	p.mayRestrain = m.L2 == 0 && !m.HasL1() && s.Steps == 0
	p.mayPenalise = m.Classifier && m.L2 == 0 && !m.HasL1()
	p.maySolve = ridge && s.Method == Auto && !s.steersDescent()

	switch {
	case s.Method == Exact:
		p.route = exactly
	case s.Method == Newton, s.Method == LBFGS:
		p.route = byCurvature
	case p.stopsEarly, smallBatches, s.Float32, structure.HasTrainingMode:
		p.route = inBatches
	case s.Method == Descent, s.Rate != 0, s.Solver != nil, s.Batch != 0:
		p.route = byDescent
	case structure.Detaches: // the other methods rely on the gradient's being the slope of the loss
		p.route = byDescent
	case structure.ByColumns && structure.Squares > 0: // for a curve, Steps and Tol only bound Newton
		p.route = byCurvature
	case s.Steps != 0, s.Tol != 0, structure.Network, ridge:
		p.route = byDescent
	default:
		p.route = byCurvature
	}

	// A ridge penalty is chosen from exact solutions, and the fit is then one more of those.
	endsRidgePath := p.maySolve && m.L2 == Validated
	p.wants = design.Wants{Solution: ridge, Forecast: p.route == byDescent && !endsRidgePath, Compression: !s.NoCompress && !smallBatches}
	if structure.Network {
		p.budget = networkBudget
	}
	if p.stopsEarly && isSolver(s.Solver, Adam) || !p.stopsEarly && isSolver(s.Solver, Vanilla) {
		p.Solver = nil
	}
	return p, p.check(m, structure, ridge)
}

// isSolver reports whether two functions make the same solver, with the same options.
func isSolver(a, b minimize.NewSolver) bool { return a != nil && reflect.DeepEqual(a(1), b(1)) }

// check reports settings that do not suit the model.
func (p plan) check(m graph.Model, structure graph.Structure, ridge bool) error {
	builds := structure.Layout != nil // if not, the error that says why is yet to come
	switch {
	case m.NoData && (p.Batch != 0 || p.Folds != 0):
		return message.Errorf("the loss uses no data: leave out Settings.Batch and Settings.Folds")
	case p.route == exactly && !ridge:
		return ErrNotLeastSquares
	case p.route == byCurvature && structure.HasTrainingMode:
		return message.Errorf("a model with dropout or batch norm is no fixed function of its weights, so it can only descend: leave out Settings.Method")
	case p.Errors == Classical && structure.Spec.Kind == "huber":
		return message.Errorf("the Huber loss is no likelihood, so its errors are always robust: leave out Settings.Errors")
	case p.EarlyStop && !p.stopsEarly && builds:
		return message.Errorf("only a network stops early, and on %d rows or more: leave out Settings.EarlyStop", minibatch.LeastToHoldOut)
	}
	return nil
}

// forRefits returns the plan for fits that serve this one, on other rows or with other penalties.
// They keep its preprocessing and its start, and go by whichever method is quickest.
func (p plan) forRefits() plan {
	s := Settings{NoStandardize: p.NoStandardize, NoIntercept: p.NoIntercept, RandomStart: p.RandomStart, Seed: p.Seed, NoHistory: true}
	return plan{Settings: s, route: byCurvature, tol: fullbatch.FitTol, refits: true, wants: design.Wants{Compression: true}, budget: p.budget}
}

// after returns the plan as the factorisation of a problem leaves it, with notes on what changed.
func (p plan) after(problem *design.Problem, squares *design.LeastSquares) (_ plan, notes message.Notes, _ error) {
	switch {
	case squares.TooLarge != nil && p.route == exactly:
		return p, nil, squares.TooLarge
	case squares.TooLarge != nil:
		notes.Add("The data is too large to factor, so there is no forecast and no known optimum.")
	}
	if squares.Solution == nil {
		return p, notes, nil
	}
	p.budget = leastSquaresBudget
	if p.Solver == nil {
		p.forecast = squares.Forecast
	}
	needed, limit := p.stepsNeeded(p.firstRate()), p.stepCap(design.StepCost(problem, squares, len(squares.Solution.Weights)))
	if p.maySolve && !(needed <= float64(limit)) {
		p.route = exactly
	}
	if p.maySolve && needed > float64(limit) {
		notes.Add("Descent is forecast to need %s, and the cap is %d, so this is the exact solution, which descent "+
			"tends to. Use Settings.Method = Descent to watch it try.", countSteps(needed), limit)
	}
	return p, notes, nil
}
