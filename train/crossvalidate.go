package train

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/interrupt"
)

// maxFolds bounds the time that a slip of the finger can cost.
const maxFolds = 1000

// A CrossValidation scores the whole way of fitting on rows that it has not seen.
type CrossValidation struct {
	// Folds has the score of each fold, under a model that was fitted to the others:
	// its scaler, and any penalty that is chosen, included.
	Folds []Score
	// Mean and Deviation are those of the folds' scores. The rows are all the folds'.
	Mean, Deviation Score
}

// crossValidate adds the score of [Settings.Folds] to a run of the given model.
func crossValidate(ctx context.Context, m graph.Model, problem design.Problem, s Settings, run *Run) error {
	folds, err := problem.Train.Folds(s.Folds, s.Seed)
	if err != nil {
		return message.Errorf("%w: lower Settings.Folds", err)
	}
	scores, finished := make([]Score, folds.Len), make([]bool, folds.Len)
	var group errgroup.Group
	group.SetLimit(problem.Workers())
	for k := range scores {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			train, held := folds.Split(k)
			own, err := Fit(ctx, m, train, held, s.quiet())
			if err != nil {
				return fmt.Errorf("fold %d: %w", k+1, err)
			}
			scores[k], finished[k] = *own.Test, own.OK
			return nil
		})
	}
	if err := group.Wait(); ctx.Err() != nil || err != nil {
		run.Notes = append(run.Notes, "Cross-validation was interrupted.")
		return interrupt.Ignore(ctx, err)
	}
	if slices.Contains(finished, false) {
		run.Notes = append(run.Notes, "The fit did not converge on every fold, so the cross-validated score may be off.")
	}
	run.CV = summarise(scores)
	return nil
}

func summarise(scores []Score) *CrossValidation {
	cv := &CrossValidation{Folds: scores}
	var losses, r2s, accuracies []float64
	for _, s := range scores {
		cv.Mean.Rows += s.Rows
		losses, r2s, accuracies = append(losses, s.Loss), append(r2s, s.R2), append(accuracies, s.Accuracy)
	}
	cv.Deviation.Rows = cv.Mean.Rows
	cv.Mean.Loss, cv.Deviation.Loss = stat.MeanStdDev(losses, nil)
	cv.Mean.R2, cv.Deviation.R2 = stat.MeanStdDev(r2s, nil)
	cv.Mean.Accuracy, cv.Deviation.Accuracy = stat.MeanStdDev(accuracies, nil)
	return cv
}
