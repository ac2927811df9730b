package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/internal/pipeline"
	"github.com/descent/descent/train/model"
)

// maxFolds bounds the time that a slip of the finger can cost.
const maxFolds = 1000

// A CrossValidation scores the whole way of fitting on rows that it has not seen.
type CrossValidation struct {
	// Folds has the score of each fold, under a model that was fitted to the others:
	// its scaler, and any penalty that is chosen, included.
	Folds []Score
	// Mean is the score of all the folds' predictions together, and Deviation the standard deviation
	// among the folds. For both, R² is measured against the variation of all the rows.
	Mean, Deviation Score
}

// crossValidate adds the score of [Settings.Folds] to a run of the given model.
func crossValidate(ctx context.Context, problem design.Problem, s Settings, run *Run) error {
	folds, err := problem.Train.Folds(s.Folds, s.Seed)
	if err != nil {
		return message.Errorf("%w: lower Settings.Folds", err)
	}
	cv := &CrossValidation{Folds: make([]Score, folds.Len)}
	r2s, counts, finished := make([]float64, folds.Len), make([]float64, folds.Len), make([]bool, folds.Len)
	var group errgroup.Group
	group.SetLimit(problem.Workers())
	for k := range folds.Len {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			train, held := folds.Split(k)
			own, err := Fit(ctx, problem.Model, train, held, s.quiet())
			if err != nil {
				return fmt.Errorf("fold %d: %w", k+1, err)
			}
			cv.Folds[k], r2s[k], counts[k], finished[k] = *own.Test, math.NaN(), held.Count(), own.OK
			if own.Predictor != nil && !math.IsNaN(run.Train.R2) {
				r2s[k], err = model.R2Within(own.Predictor, held, problem.Train)
			}
			return err
		})
	}
	if err := group.Wait(); ctx.Err() != nil || err != nil {
		run.Notes = append(run.Notes, "Cross-validation was interrupted.")
		return interrupt.Ignore(ctx, err)
	}
	if slices.Contains(finished, false) {
		run.Notes = append(run.Notes, "The fit did not converge on every fold, so the cross-validated score may be off.")
	}
	cv.pool(r2s, counts, problem.SumsRows(problem.Data(problem.Train.Head(pipeline.TrialRows))))
	run.CV = cv
	return nil
}

// pool fills in the mean and the deviation, given each fold's R² and the count of its rows. A loss
// that sums its rows is summed over the folds too.
func (cv *CrossValidation) pool(r2s, counts []float64, sums bool) {
	var losses, accuracies []float64
	for _, s := range cv.Folds {
		cv.Mean.Rows += s.Rows
		losses, accuracies = append(losses, s.Loss), append(accuracies, s.Accuracy)
	}
	cv.Mean = Score{Rows: cv.Mean.Rows, Loss: stat.Mean(losses, counts), R2: stat.Mean(r2s, counts), Accuracy: stat.Mean(accuracies, counts)}
	cv.Deviation = Score{Rows: cv.Mean.Rows, Loss: stat.StdDev(losses, nil), R2: stat.StdDev(r2s, nil), Accuracy: stat.StdDev(accuracies, nil)}
	if sums {
		cv.Mean.Loss = floats.Sum(losses)
	}
}
