package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/pipeline"
)

// Predictions has an entry for each row of a set.
type Predictions struct {
	// Values are the predicted numbers, row by row, or for a classifier the index of
	// the likeliest class among the schema's target levels.
	Values []float64
	// Shape is that of each row's Values. It is empty if a row has just one.
	Shape []int
	// Probabilities has a column for each class. It is nil but for a classifier.
	Probabilities *mat.Dense
	// Outside lists, in order, the rows whose predictions the training data does
	// not determine.
	Outside []Breach
}

// PredictRow appends to dst the prediction for one row: its numbers or, for a
// classifier, the probability of each class. The features are in their own units, and
// in the order of the schema's Features. It refuses a model that is seen to mix rows.
//
// The first call compiles a machine. Later
// calls allocate nothing if dst has room, and many goroutines may make them at once.
func (p *Predictor) PredictRow(dst, features []float64) ([]float64, error) {
	if len(features) != len(p.pipe.Scaler.Scale) {
		return dst, fmt.Errorf("the row has %d features, and the model needs %d: see Predictor.Schema", len(features), len(p.pipe.Scaler.Scale))
	}
	if j := slices.IndexFunc(features, func(x float64) bool { return !basic.Finite(x) }); j >= 0 {
		return dst, fmt.Errorf("the feature %q is %v: give it a finite value", p.pipe.Schema.Features()[j], features[j])
	}
	if t, err := p.trial(); err == nil && t.Mixes {
		return dst, errMixesRows
	}
	extended, err := p.appendOutputs(dst, features, 1)
	if err != nil {
		return dst, err
	}
	if p.pipe.Model.Classifier && len(extended) == len(dst)+1 {
		second := extended[len(dst)]
		extended = append(extended[:len(dst)], 1-second, second)
	}
	if p.pipe.Model.Classifier && !pipeline.AreProbabilities(extended[len(dst):]) {
		return dst, pipeline.ErrNotProbabilities
	}
	return extended, nil
}

// Predict applies the model to set's features, which it matches by name. It
// does not look at the targets. For more rows than memory holds, see [Predictor.Stream].
func (p *Predictor) Predict(set *datasets.Set) (*Predictions, error) {
	if set == nil || set.X == nil || set.X.Dims() != 2 {
		return nil, errors.New("the set has no matrix of features")
	}
	unlabelled := *set
	unlabelled.Y, unlabelled.Weights, unlabelled.Target.Levels = pipeline.Zeros(set.Rows(), p.pipe.Targets), nil, nil
	set, err := p.pipe.Match(&unlabelled, false)
	if err != nil {
		return nil, err
	}
	var outputs []float64
	switch {
	case set.Rows() <= p.blockRows():
		outputs, err = p.appendOutputs(nil, set.X.Float64s(), set.Rows())
	case p.pipe.Structure.Network && p.predictsByRow(): // its layers could take far more memory than the set
		outputs, err = p.outputsByBlocks(set)
	default:
		outputs, err = p.outputsAtOnce(set)
	}
	if err != nil {
		return nil, err
	}
	return p.predictions(outputs, set)
}

// appendOutputs borrows a machine for just the rows of features that are given.
func (p *Predictor) appendOutputs(dst, features []float64, rows int) ([]float64, error) {
	m, err := p.serve.Borrow([]int{rows})
	if err != nil {
		return nil, err
	}
	defer m.Release()
	outputs, err := p.runOn(m, features, rows)
	return append(dst, outputs...), err
}

func (p *Predictor) predictsByRow() bool {
	t, err := p.trial()
	return err == nil && t.ByRow
}

func (p *Predictor) outputsByBlocks(set *datasets.Set) ([]float64, error) {
	x, d, size := set.X.Float64s(), set.Cols(), p.blockRows()
	parts := make([][]float64, basic.CeilDiv(set.Rows(), size))
	errs := make([]error, len(parts))
	basic.InChunks(set.Rows(), size, func(lo, hi int) {
		// The last block reaches back to be full, so that one machine serves for all.
		outputs, err := p.appendOutputs(nil, x[(hi-size)*d:hi*d], size)
		parts[lo/size], errs[lo/size] = outputs[len(outputs)/size*(size-(hi-lo)):], err
	})
	return slices.Concat(parts...), cmp.Or(errs...)
}

func (p *Predictor) outputsAtOnce(set *datasets.Set) ([]float64, error) {
	g, err := p.build(p.pipe.Data(set))
	if err != nil {
		return nil, err
	}
	if err := p.pipe.CheckShape(g, set.Rows()); err != nil {
		return nil, err
	}
	return g.Eval(g.Prediction)
}

// predictions interprets the model's outputs for set, and may keep their memory.
func (p *Predictor) predictions(outputs []float64, set *datasets.Set) (*Predictions, error) {
	rows, classes := set.Rows(), len(p.pipe.Schema.Target.Levels)
	out := &Predictions{Values: outputs, Outside: p.breaches(set)}
	if classes == 0 {
		if len(outputs) > rows {
			out.Shape = slices.Clone(p.pipe.Structure.Outputs)
		}
		return out, nil
	}
	if len(outputs) == rows {
		second := outputs
		outputs = make([]float64, 0, 2*rows)
		for _, probability := range second {
			outputs = append(outputs, 1-probability, probability)
		}
	}
	if !pipeline.AreProbabilities(outputs) {
		return nil, pipeline.ErrNotProbabilities
	}
	out.Values, out.Probabilities = make([]float64, rows), mat.NewDense(rows, classes, outputs)
	for i := range out.Values {
		out.Values[i] = float64(floats.MaxIdx(out.Probabilities.RawRowView(i)))
	}
	return out, nil
}
