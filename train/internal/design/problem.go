package design

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/pipeline"
	"github.com/descent/descent/train/lstsq"
)

// A Problem is a pipeline, and the sets that it is to be fitted to and tested on.
type Problem struct {
	pipeline.Pipeline
	Train, Test  *datasets.Set // Test may be nil
	Standardized bool          // the features are
}

// Options are the caller's wishes for a problem. The model's structure may overrule them.
type Options struct {
	Standardize, Intercept bool
	Seed                   uint64
	// From is a fitted pipeline whose columns, classes and scaler are to be kept, or nil.
	From *pipeline.Pipeline
	// FromZero says that the steps are in float64, from the model's own start. A model counts as
	// least squares only then, since its forecasts are of such steps from zero.
	FromZero bool
}

// NewProblem checks the sets, and reads the model's structure. The model learns from the sets
// whether it is a classifier. The problem has no scaler until it is [Problem.Preprocessed].
func NewProblem(m graph.Model, train, test *datasets.Set, o Options) (p Problem, err error) {
	from := o.From
	if m.NoData { // one row stands in for it
		test = nil
		train, _ = datasets.New([]float64{1}, []float64{0})
	}
	switch {
	case from != nil:
		m.Classifier = m.Classifier || m.MayClassify && from.Model.Classifier
		m.Classifier = m.Classifier && (!m.Proportions || from.Model.Classifier)
		train, err = from.Match(train, m.Classifier)
	case m.Proportions && train.Check() == nil && train.HoldsProportions():
		m.Classifier = false
	case m.MayClassify && !m.Classifier && train.Check() == nil:
		train = train.Counted()
		m.Classifier = train.LooksLikeClasses()
	}
	if err == nil {
		p.Train, err = conform(m, train, nil)
	}
	if err != nil {
		return p, fmt.Errorf("training set: %w", err)
	}
	if test != nil && from != nil {
		test, err = from.Match(test, m.Classifier)
	}
	if test != nil && err == nil {
		p.Test, err = conform(m, test, p.Train)
	}
	if err != nil {
		return p, fmt.Errorf("test set: %w", err)
	}
	p.Pipeline = pipeline.Pipeline{Model: m, Schema: p.Train.Schema, Targets: p.Train.Targets(), Seed: o.Seed}
	if from != nil {
		p.Schema = from.Schema
	}
	p.Structure = p.outline(o)
	return p, nil
}

// conform checks set, and for a classifier numbers its classes as like does.
func conform(m graph.Model, set, like *datasets.Set) (*datasets.Set, error) {
	if err := set.Check(); err != nil {
		return nil, err
	}
	set, err := withLast(set.Counted(), m.Apart)
	if err != nil {
		return nil, err
	}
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
	if m.Classifier {
		return set.Classes(classes)
	}
	if set.Target.Levels != nil {
		return nil, message.Errorf("the target %q holds labels, not numbers: use the logistic or the softmax model", set.Target.Name)
	}
	return set, nil
}

// withLast returns a set with the named inputs after all the others.
func withLast(set *datasets.Set, names []string) (*datasets.Set, error) {
	if len(names) == 0 {
		return set, nil
	}
	var rest, last []datasets.Column
	for _, input := range set.Inputs {
		if slices.Contains(names, input.Name) {
			last = append(last, input)
		} else {
			rest = append(rest, input)
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(last, func(c datasets.Column) bool { return slices.Equal(c.Features(), []string{name}) }) {
			return nil, fmt.Errorf("the model names the column %q, so that must be an input with a number in every row", name)
		}
	}
	return set.Select(append(rest, last...))
}

// omitted returns how many of the inputs the model leaves out of X.
func (p *Problem) omitted() (count int) {
	for _, input := range p.Schema.Inputs {
		count += basic.OneIf(slices.Contains(p.Model.Apart, input.Name))
	}
	return count
}

// factorColumns factors the design, to find its dependent columns.
func (p *Problem) factorColumns(ctx context.Context) (*lstsq.Solution, error) {
	set := p.Train
	if p.Scaler.Omit > 0 {
		set, _ = set.Select(set.Inputs[:len(set.Inputs)-p.Scaler.Omit]) // it has those
	}
	return lstsq.Columns(ctx, set, p.Scaler.Kept())
}

// IsLarge reports whether copies of the training set are to be avoided.
func (p *Problem) IsLarge() bool { return p.Train.X.Size() > 2_000_000 }

// Workers returns how many fits may go at once. One to a core is fastest, but gives
// each core a copy of the data.
func (p *Problem) Workers() int {
	if p.IsLarge() {
		return 1
	}
	return runtime.GOMAXPROCS(0)
}

// LossFloor returns the loss below which so many validation rows cannot tell one model
// from a better. If a classifier gets them all right, more confidence always lowers their
// loss, but they cannot show that mistakes are rarer than one in so many.
func (p *Problem) LossFloor(rows int) float64 {
	if p.Model.Classifier {
		return 1 / float64(rows)
	}
	return math.Inf(-1)
}
