package train

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/internal/inference"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/tune"
	"github.com/descent/descent/train/model"
)

// A Status says why a run ended.
type Status = model.Status

// The statuses.
const (
	Converged   = model.Converged   // the loss is within the tolerance of the least possible
	StepLimit   = model.StepLimit   // the steps ran out, or more would not help, as when there is no minimum
	EarlyStop   = model.EarlyStop   // a network stopped improving on its validation set
	Diverged    = model.Diverged    // the loss grew, and the weights mean nothing
	Interrupted = model.Interrupted // the context was cancelled
	Solved      = model.Solved      // least squares was solved without descent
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
	HeldOut int     // the training rows that were the validation set for an early stop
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
	// otherwise as trained. The intercept's comes first. For a network of more than 100,000
	// they are nil: [Predictor.Tensors] has them by name. Size counts them either way.
	Weights []Weight
	Size    int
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

	surface *surface // nil without a path
	errors  inference.Errors
}

// A Weight is one fitted number.
type Weight struct {
	Name  string
	Value float64

	// These are known at the optimum of a smooth model: see [Run.Errors].
	StdError  float64
	Low, High float64 // the 95% interval, whose ends are infinite where the data sets no limit
	P         float64 // the two-sided p-value of a weight of zero
}

// An ErrorKind says how standard errors were found.
type ErrorKind string

// The kinds of standard error.
const (
	// Classical errors are those of least squares, for noise of one variance.
	Classical ErrorKind = inference.Classical
	// InverseHessian errors are those of a likelihood that is taken to be right.
	InverseHessian ErrorKind = inference.InverseHessian
	// Sandwich errors assume only that the rows are independent. They are corrected for leverage.
	Sandwich ErrorKind = inference.Sandwich
)

type (
	// A Point holds the Train, Test and HeldOut losses after Step updates. With a validation
	// set, whose loss is HeldOut, Train is the mean over the batches since the last point.
	Point = journal.Point
	// A Waypoint holds the training Loss, and the Weights as trained, after Step updates.
	Waypoint = journal.Waypoint
	// Progress counts the steps that are Done of a Total: a fit's, or those of all a sweep's runs.
	// It has a fit's Loss, and a Warning if that is forecast not to converge.
	Progress = journal.Progress
	// A Validation is how a Penalty was Chosen, from Trials on so many Folds.
	Validation = tune.Validation
	// A Trial is one Strength of a penalty, with its mean validation Loss and the StdError of that.
	Trial = tune.Trial
)

// A Band is the 95% confidence interval of a fitted value, for each of some rows.
// It is about the curve itself, so new observations scatter more widely.
type Band struct{ Low, High []float64 }

// Band returns the interval of the prediction at each of set's rows or, for a
// classifier, of the probability of the given class. It follows by the delta method
// from the covariance that gave the standard errors; a probability's is found for
// its log-odds, and so stays between 0 and 1.
//
// It is nil unless the run has standard errors, and has one input or is a curve.
// A prediction without slopes, such as a threshold, has none either.
func (r *Run) Band(set *datasets.Set, class int) (*Band, error) {
	if r.Errors == "" {
		return nil, nil
	}
	low, high, err := r.errors.Band(model.PartsOf(r.Predictor), set, class)
	if low == nil {
		return nil, err
	}
	return &Band{low, high}, nil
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
