package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/lstsq"
)

// A problem is all that the runs of one model on one data set share.
type problem struct {
	Settings
	blank       Predictor // the model and its preprocessing, without weights
	train, test *datasets.Set
	notes       []string

	factor  *lstsq.Factor // nil unless the model is least squares, and small enough for one
	squares *leastSquares // nil unless that gives the optimum
	columns columns       // what is known of the design, if the model is linear in it

	trainData, testData graph.Data     // what the graphs are built on
	options             []fused.Option // of their machines

	start  []float64      // the weights that every run begins with
	rivals []minimize.End // where a search for them ended, the lowest first

	validations []Validation // of the penalties that have been chosen
	tuning      graph.Tuning // of those that are being tried
	derived     bool         // it serves another problem, which reports nothing of it

	separated string // the finding, once a classifier is known to need a penalty

	runs int // in a sweep: they share the memory for histories and paths
}

// Data returns set as a graph of model sees it when [Fit] trains with the same
// settings and no compression. Use it to check or explain that graph.
func Data(model graph.Model, set *datasets.Set, s Settings) (graph.Data, error) {
	p, err := newProblem(model, set, nil, s)
	if err != nil {
		return graph.Data{}, err
	}
	data := p.blank.data(p.train)
	data.Shared = false // the caller may go on to change it
	return data, nil
}

func newProblem(model graph.Model, train, test *datasets.Set, s Settings) (p *problem, err error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	p = &problem{Settings: s}
	if model.NoData && (s.Batch != 0 || s.Folds != 0) {
		return nil, errors.New("the loss uses no data: leave out Settings.Batch and Settings.Folds")
	}
	if model.NoData { // one row stands in for it
		test = nil
		train, _ = datasets.New([]float64{1}, []float64{0})
		p.NoStandardize, p.NoIntercept = true, true
	}
	if err := p.takeSets(model, train, test); err != nil {
		return nil, err
	}
	p.blank.structure = p.outline()
	p.choosePreprocessing()
	switch {
	case s.Method == Exact && !p.isRidge():
		return nil, ErrNotLeastSquares
	case p.blank.structure.HasTrainingMode && s.Method != Auto && s.Method != Descent:
		return nil, errors.New("a model with dropout or batch norm is no fixed function of its weights, so it can only descend: leave out Settings.Method")
	}
	return p, nil
}

// takeSets checks the sets, and makes a blank of the model for them.
func (p *problem) takeSets(model graph.Model, train, test *datasets.Set) (err error) {
	switch {
	case p.From != nil:
		model.Classifier = model.Classifier || model.MayClassify && p.From.model.Classifier
		train, err = p.From.match(train, model.Classifier)
	case model.MayClassify && !model.Classifier && train.Check() == nil:
		train = train.Counted()
		model.Classifier = train.LooksLikeClasses()
	}
	if err == nil {
		p.train, err = conform(model, train, nil)
	}
	if err != nil {
		return fmt.Errorf("training set: %w", err)
	}
	if test != nil && p.From != nil {
		test, err = p.From.match(test, model.Classifier)
	}
	if test != nil && err == nil {
		p.test, err = conform(model, test, p.train)
	}
	if err != nil {
		return fmt.Errorf("test set: %w", err)
	}
	p.blank = Predictor{model: model, seed: p.Seed, schema: p.train.Schema, targets: p.train.Targets()}
	if p.From != nil {
		p.blank.schema = p.From.schema
	}
	return nil
}

// conform checks set, and for a classifier numbers its classes as like does.
func conform(model graph.Model, set, like *datasets.Set) (*datasets.Set, error) {
	if err := set.Check(); err != nil {
		return nil, err
	}
	set = set.Counted()
	var classes []string
	if like != nil {
		if !slices.Equal(set.Features(), like.Features()) {
			return nil, errors.New("its features differ from the training set's: give it the same, in the same order")
		}
		if set.Targets() != like.Targets() {
			return nil, fmt.Errorf("its rows have %d targets, and the training set's %d", set.Targets(), like.Targets())
		}
		classes = like.Target.Levels
	}
	if model.Classifier {
		return set.Classes(classes)
	}
	if set.Target.Levels != nil {
		return nil, fmt.Errorf("the target %q holds labels, not numbers: use the logistic or the softmax model", set.Target.Name)
	}
	return set, nil
}

// prepareData makes the data that the graphs are built on: for least squares, a
// triangle with the same loss and gradient as all the rows.
func (p *problem) prepareData(ctx context.Context) (err error) {
	if p.compresses(p.train) {
		p.trainData = p.blank.dataOf(p.factor.Compressed())
	} else {
		p.trainData = p.blank.data(p.train)
	}
	switch {
	case p.test == nil:
	case p.compresses(p.test):
		p.testData, err = p.compress(ctx, p.test)
	default:
		p.testData = p.blank.data(p.test)
	}
	return err
}

// stepCost estimates the multiply-adds in a step of a model with so many weights.
func (p *problem) stepCost(weights int) float64 {
	const perRow = 20 // for what a loss other than the square does with a prediction
	rows := p.train.Rows()
	if p.compresses(p.train) {
		rows = weights + 1
	}
	if !p.blank.structure.LeastSquares {
		weights += perRow
	}
	return float64(rows) * float64(weights)
}

// stepCap returns the most steps that a run may take. The default counts
// arithmetic, never time, so that results are the same on any machine.
func (p *problem) stepCap(weights int) int {
	type budget struct{ work, least, most float64 }
	b := budget{5e10, 1000, 2e5}
	switch {
	case p.Steps != 0:
		return max(p.Steps, 0)
	case p.squares != nil:
		b = budget{2.1e11, 1000, 2e7} // a forecast says beforehand if it will be needed
	case p.blank.structure.Network:
		b = budget{2e10, 100, 2000} // such a run uses them all, and more would overfit small data
	}
	return int(max(b.least, min(b.most, b.work/p.stepCost(weights))))
}
