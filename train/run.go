package train

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"time"
)

// A Status says why a run ended.
type Status string

// The statuses.
const (
	Converged   Status = "converged"   // the loss is within the tolerance of the least possible
	StepLimit   Status = "step-limit"  // the steps ran out, or more would not help, as when there is no minimum
	EarlyStop   Status = "early-stop"  // a network stopped improving on rows that it held out
	Diverged    Status = "diverged"    // the loss grew, and the weights mean nothing
	Interrupted Status = "interrupted" // the context was cancelled
	Solved      Status = "exact"       // least squares was solved without descent
)

// A Run is the outcome of training. A number that is undefined is NaN.
type Run struct {
	// Method is the one that took the last step, and so never Auto.
	Method Method
	Status Status
	// OK says that the run did what was asked: it reached the optimum, or took
	// all its steps where the caller set them or the model is a network.
	OK bool
	// Advice says why the run is not OK, and what to change.
	Advice string
	// Notes are other things that the user should know.
	Notes []string

	Steps   int
	Kept    int     // the step whose weights the model has: the last, unless rows were held out
	Batch   int     // the rows in each step, or 0 for all
	HeldOut int     // the training rows that only decided when to stop
	Rate    float64 // of descent: the last, if it changed on the way
	MaxRate float64 // for least squares, the limit below which plain descent is stable
	Rank    int     // for least squares, of the design; otherwise -1

	// L1 and L2 are the penalties, as given or as chosen in the Validations.
	L1, L2      float64
	Validations []Validation
	// Deviation is that of the residuals, if the loss is scaled by it, and otherwise 0.
	Deviation float64

	CV    *CrossValidation // nil without [Settings.Folds]
	Train Score            // its loss includes any penalty
	Test  *Score           // its loss does not; nil without a test set

	// Weights are in the data's own units if the model sees X only through X·w, and
	// otherwise as trained. The intercept's comes first.
	Weights []Weight
	// Errors says how their standard errors were found, if they have any.
	Errors ErrorKind
	// Network says that the model is one, so that its weights mean little one by one.
	Network bool
	// History has every step up to 10,000, then ever fewer, and always the last.
	// With batches it has a point for each round of them.
	// In a sweep of more than 32 rates it thins out from step 20.
	History []Point
	// Path is kept if [Settings.KeepPath] is set. It has every step up to 500, then
	// ever fewer, and always the last. With many weights or rates it thins out sooner.
	Path []Waypoint
	// Predictor is the fitted model. It is nil if the run diverged.
	Predictor *Predictor

	StepTime time.Duration // in taking steps
	Time     time.Duration // in all

	surface    *surface   // nil without a path
	covariance covariance // nil if there can be no band
	reach      float64    // of a 95% interval, in standard errors
}

// A Score says how well a model fits some rows.
type Score struct {
	Rows     int
	Loss     float64
	R2       float64 // unless the model is a classifier
	Accuracy float64 // if it is
}

// A Weight is one fitted number.
type Weight struct {
	Name  string
	Value float64

	// These are known at the optimum of a smooth model: see [Run.Errors].
	StdError  float64
	Low, High float64 // the 95% interval
	P         float64 // the two-sided p-value of a weight of zero
}

// A Point holds the losses after some number of updates.
type Point struct {
	Step        int
	Train, Test float64
	// HeldOut is that of [Run.HeldOut]. With such rows, Train is the mean over the
	// batches since the last point.
	HeldOut float64
}

// nextRecorded returns the step that the history keeps after this one.
func nextRecorded(step int, sparse bool) int {
	if sparse { // nearly 50 for each power of ten, which still draws a smooth curve
		return step + 1 + step/20
	}
	if step < 10_000 {
		return step + 1
	}
	return step + step/200
}

// WriteHistory writes the history as CSV with every digit.
func (r *Run) WriteHistory(w io.Writer) error {
	cell := func(x float64) string {
		if math.IsNaN(x) {
			return ""
		}
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	columns := 3 + min(1, r.HeldOut)
	rows := [][]string{[]string{"step", "train_loss", "test_loss", "validation_loss"}[:columns]}
	for _, p := range r.History {
		rows = append(rows, []string{strconv.Itoa(p.Step), cell(p.Train), cell(p.Test), cell(p.HeldOut)}[:columns])
	}
	return csv.NewWriter(w).WriteAll(rows)
}
