package study

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

// The exercise's sizes.
const trainRows, testRows = 1000, 200

var curveRows = []int{trainRows, 500, 250, 100, 50}

// asGenerated trains on the columns as they are: x0 is already the intercept's.
var asGenerated = train.Settings{NoStandardize: true, NoIntercept: true}

// A syntheticStudy holds the findings, in the order of the exercise.
type syntheticStudy struct {
	Seed           uint64
	NoiseFloor     float64
	Columns        int
	Spectrum       spectrum
	Model          modelCheck
	Stopping       struct{ Rows1000, Rows100 stops }
	Loop           loopRun
	Command        commandFit
	Rates          []outcome
	Boundary       boundary
	Fit            fit
	Weights        weightErrors
	Relations      []string
	Twins          []twin
	Curves         []curve
	Upsets         []upset
	TrainLossFalls bool // at every cut in the rows
	Sizes          sizes

	problem *problem
}

// Synthetic studies gradient descent on the data of package synthetic: which
// rates converge, whether the fit generalises, why its weights are not the true
// ones, and how all that depends on the number of rows.
func Synthetic(ctx context.Context, o Options) (*Report, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	training, test, err := synthetic.Pair(trainRows, testRows, o.Seed)
	if err != nil {
		return nil, err
	}
	p, err := newProblem(ctx, training, test, asGenerated)
	if err != nil {
		return nil, err
	}
	s := &syntheticStudy{
		Seed: o.Seed, NoiseFloor: synthetic.NoiseFloor, Columns: training.Cols(),
		Spectrum: p.spectrum(), Relations: p.solution.Relations(), Curves: make([]curve, len(curveRows)), problem: p,
	}

	steps := cmp.Or(o.Steps, 1_000_000)
	var parts []part
	for i := len(curveRows) - 1; i > 0; i-- { // so that the slow run on 100 rows starts early
		parts = append(parts, func(ctx context.Context) (err error) {
			s.Curves[i], err = newCurve(ctx, training.Head(curveRows[i]), test, steps)
			return err
		})
	}
	parts = append(parts, func(ctx context.Context) (err error) {
		s.Loop, err = p.runLoop(ctx, steps)
		return err
	})
	rates := p.rates(0.3, 0.6, 0.999, 1.001, 1.01, 1.1, 3)
	s.Rates = make([]outcome, len(rates))
	for i, rate := range rates {
		parts = append(parts, func(ctx context.Context) error {
			run, err := p.descend(ctx, rate, steps)
			if err == nil {
				s.Rates[i] = p.outcome(run)
			}
			return err
		})
	}
	parts = append(parts, s.fitToConvergence, s.findBoundary, s.checkModel)
	draws, seeds := make([][]trial, cmp.Or(o.Draws, 21)), rand.New(rand.NewPCG(o.Seed, 0))
	for i := range draws {
		seed := seeds.Uint64()
		parts = append(parts, func(ctx context.Context) (err error) {
			draws[i], err = drawTrials(ctx, seed)
			return err
		})
	}
	if err := o.run(ctx, parts...); err != nil {
		return nil, err
	}

	s.Sizes = summarise(draws)
	s.compareCurves(draws)
	s.Command = p.commandFit()
	s.Stopping.Rows1000, s.Stopping.Rows100 = s.Curve(1000).stops(), s.Curve(100).stops()
	return newReport("synthetic", s, s.figures())
}

// A modelCheck shows the graph, and its loss at two known points.
type modelCheck struct {
	Loss, Gradient       string
	LossAtZero, TrueLoss float64
}

func (s *syntheticStudy) checkModel(context.Context) error {
	data, err := train.Data(graph.Linear(), s.problem.training, asGenerated)
	if err != nil {
		return err
	}
	g, err := graph.New(graph.Linear(), data)
	if err != nil {
		return err
	}
	defer g.Close()
	explanation, err := formula.Explain(g)
	if err != nil {
		return err
	}
	s.Model.Loss, s.Model.Gradient = explanation.Loss, explanation.Gradients[0]
	if s.Model.LossAtZero, err = g.Forward(); err != nil {
		return err
	}
	copy(g.Weights, synthetic.TrueWeights())
	s.Model.TrueLoss, err = g.Forward()
	return err
}

// A boundary brackets the rate at which runs begin to go uphill.
type boundary struct {
	Falls, Rises float64
	Runs, Steps  int
}

// findBoundary bisects by real runs, making no use of the theory that it tests.
func (s *syntheticStudy) findBoundary(ctx context.Context) error {
	b := boundary{Falls: 0, Rises: 0.01, Runs: 16, Steps: 10_000}
	for range b.Runs {
		rate := (b.Falls + b.Rises) / 2
		run, err := s.problem.descend(ctx, rate, b.Steps)
		if err != nil {
			return err
		}
		if firstRise(run) > 0 {
			b.Rises = rate
		} else {
			b.Falls = rate
		}
	}
	s.Boundary = b
	return nil
}
