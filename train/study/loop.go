package study

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/lstsq"
)

// gradientDescent fits the linear model from zero weights. It returns both
// losses at every step, and the reason why it stopped.
func gradientDescent(ctx context.Context, training, test graph.Data,
	rate float64, maxSteps int,
) (history []train.Point, status train.Status, err error) {
	fitted, err := graph.New(graph.Linear(), training)
	if err != nil {
		return nil, "", err
	}
	defer fitted.Close()
	tested, err := graph.New(graph.Linear(), test)
	if err != nil {
		return nil, "", err
	}
	defer tested.Close()

	// Each step of gorgonia's VanillaSolver does weights -= rate * gradient.
	solver := minimize.NewStepper(fitted.Weights, fitted.Gradient, minimize.Vanilla)
	var firstSlope float64
	for step := 0; ; step++ {
		copy(tested.Weights, fitted.Weights)
		loss, trainErr := fitted.Backward() // also fills fitted.Gradient
		testLoss, testErr := tested.Forward()
		if err := cmp.Or(trainErr, testErr, ctx.Err()); err != nil {
			return nil, "", err
		}
		history = append(history, train.Point{Step: step, Train: loss, Test: testLoss})

		slope := floats.Norm(fitted.Gradient, 2)
		if step == 0 {
			firstSlope = slope
		}
		switch {
		case slope <= smallShare*firstSlope:
			return history, train.Converged, nil
		case loss > history[0].Train:
			return history, train.Diverged, nil
		case step == maxSteps:
			return history, train.StepLimit, nil
		}
		if err := solver.Step(rate); err != nil {
			return nil, "", err
		}
	}
}

// A loopRun sums up a run of [gradientDescent], the loop that the reports print.
// Their other runs use package train, whose loop serves every model and method.
type loopRun struct {
	Rate                float64
	Status              train.Status
	Steps               int
	TrainLoss, TestLoss float64
	Excess              float64 // how far the loss ends above the least, as a share of the least
}

func (r loopRun) Converged() bool { return r.Status == train.Converged }

func (p *problem) runLoop(ctx context.Context, steps int) (loopRun, error) {
	training, err := p.compressed(ctx, p.training)
	if err != nil {
		return loopRun{}, err
	}
	test, err := p.compressed(ctx, p.test)
	if err != nil {
		return loopRun{}, err
	}
	history, status, err := gradientDescent(ctx, training, test, p.safeRate(), steps)
	if err != nil {
		return loopRun{}, err
	}
	end := history[len(history)-1]
	return loopRun{
		Rate: p.safeRate(), Status: status, Steps: end.Step, TrainLoss: end.Train, TestLoss: end.Test,
		Excess: math.Abs(end.Train/p.solution.Loss - 1),
	}, nil
}

// compressed returns a few rows that have the same loss and gradient as all those of set.
func (p *problem) compressed(ctx context.Context, set *datasets.Set) (graph.Data, error) {
	factor, err := lstsq.New(ctx, set, p.scaler)
	if err != nil {
		return graph.Data{}, err
	}
	x, y := factor.Compressed()
	return graph.Data{X: x, Y: y}, nil
}
