package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train"
)

// Fit shows how well a run fits the sets that it was given. The test set may be nil.
//
// With one input it shows the data, the fitted curve and its [train.Band], and
// otherwise predicted against actual values; the residuals are beside them. A
// classifier's probabilities are set against the share of rows in each class.
func Fit(run *train.Run, training, test *datasets.Set) (Figure, error) {
	if run.Predictor == nil {
		return Figure{}, message.Errorf("the run diverged, so there is no fit to draw: lower Settings.Rate")
	}
	f, err := newFitted(run, training, test)
	if err != nil {
		return Figure{}, err
	}
	var figure Figure
	switch {
	case f.target.Levels != nil && f.input != nil:
		figure, err = f.probabilities()
	case f.target.Levels != nil:
		figure = f.calibration()
	case f.input != nil:
		figure, err = f.curve()
	default:
		figure = f.agreement()
	}
	figure.Subtitle, figure.Width = f.scores()+figure.Subtitle, 760
	return figure, err
}

// Beyond these, categories cannot be told apart along an axis, or by colour.
const mostLevels, mostColors = 24, int(Grey)

// fitted is a run, with its predictions for the rows.
type fitted struct {
	*train.Run
	target datasets.Column
	input  *datasets.Column // the only one, if it can be drawn
	offset int              // of its first feature
	parts  []part           // training, then any test
}

// A part is the training rows or the test rows.
type part struct {
	name  string
	color Color
	*train.Predictions
	weight func(row int) float64
	actual []float64
	input  []float64 // the only input's number, or the index of its level
	row    []float64 // any one, for the inputs that the model ignores

	residuals  []float64
	ofFunction bool // they are those of a function of the target
}

func newFitted(run *train.Run, training, test *datasets.Set) (*fitted, error) {
	if training == nil {
		return nil, errors.New("there is no data, so there is no fit to draw: draw the path")
	}
	if !run.Predictor.Estimates() {
		return nil, message.Errorf("the model does not predict its target, so there is no fit to draw: use formula.Predict to say what does")
	}
	if err := training.Check(); err != nil {
		return nil, err
	}
	inputs := run.Predictor.Uses()
	schema := run.Predictor.Schema()
	f := &fitted{Run: run, target: schema.Target}
	_, err := run.Predictor.Predict(training.Head(1)) // a model with a weight for each row has no curve
	if err == nil && len(inputs) == 1 && fitsAnAxis(inputs[0]) && len(f.target.Levels) <= mostColors {
		f.input, f.offset = &inputs[0], slices.Index(schema.Features(), inputs[0].Features()[0])
	}
	if test == nil {
		return f, f.add("data", Blue, training)
	}
	return f, cmp.Or(f.add("training", Blue, training), f.add("test", Orange, test))
}

// fitsAnAxis reports whether each of a column's values has a place on one. Those
// that were missing have none.
func fitsAnAxis(c datasets.Column) bool {
	return !c.Indicator && len(c.Features()) > 0 && len(c.Levels) <= mostLevels
}

func (f *fitted) add(name string, color Color, set *datasets.Set) (err error) {
	set = set.Counted()
	p := part{name: name, color: color, weight: set.Weight}
	if p.Predictions, err = f.Predictor.Predict(set); err != nil {
		return err
	}
	if p.Shape != nil {
		return errors.New("the model predicts several numbers for each row, so there is no one fit to draw: draw the losses")
	}
	set, err = set.Select(f.Predictor.Schema().Inputs)
	if err == nil && f.target.Levels != nil {
		set, err = set.Classes(f.target.Levels)
	}
	if err != nil {
		return err
	}
	p.actual, p.row = set.Y.Float64s(), set.X.Float64s()[:set.Cols()]
	p.residuals, p.ofFunction = f.Predictor.Residuals(p.actual, p.Values)
	if f.input != nil {
		features := len(f.input.Features())
		for row := range slices.Chunk(set.X.Float64s(), set.Cols()) {
			p.input = append(p.input, f.decode(row[f.offset:][:features]))
		}
	}
	f.parts = append(f.parts, p)
	return nil
}

// decode is the reverse of [datasets.Column.Encode], for the only input.
func (f *fitted) decode(features []float64) float64 {
	if f.input.Levels == nil {
		return features[0]
	}
	baselines := len(f.input.Levels) - len(features)
	return float64(max(0, slices.Index(features, 1)+baselines))
}

func (f *fitted) scores() string {
	name, score := "R²", func(s train.Score) float64 { return math.Round(s.R2*1e4)/1e4 + 0 } // not −0
	if f.target.Levels != nil {
		name, score = "Accuracy", func(s train.Score) float64 { return s.Accuracy }
	}
	var text string
	if !f.OK {
		text = "This run " + outcome(f.Run) + ". "
	}
	switch {
	case math.IsNaN(score(f.Train)):
		return text
	case f.Test == nil || math.IsNaN(score(*f.Test)):
		return text + fmt.Sprintf("%s is %.4g on %s. ", name, score(f.Train), count(f.Train.Rows, "row"))
	}
	return text + fmt.Sprintf("%s is %.4g on %s and %.4g on %s. ", name, score(f.Train), count(f.Train.Rows, "training row"), score(*f.Test), count(f.Test.Rows, "test row"))
}

// curve shows the data and the fitted values against the only input.
func (f *fitted) curve() (Figure, error) {
	across := func(p part, i int) float64 { return f.jittered(p.input[i], i) }
	data, residuals, caption := f.scatter(across, func(p part, i int) float64 { return p.actual[i] })
	data.X, data.Y.Label = f.inputAxis(), f.target.Name
	residuals.X = data.X

	var ys []float64
	for _, s := range data.Series {
		ys = append(ys, s.Y...)
	}
	low, high := extent(ys)
	line, err := f.line(0, data.X, cmp.Or(high-low, math.Abs(high), 1), (low+high)/2)
	if err != nil {
		return Figure{}, err
	}
	// Near a pole the curve must leave the picture, or it would flatten the data.
	least, most := extent(slices.Concat(line.Y, line.Low, line.High))
	if room := (high - low) / 2; room > 0 && (least < low-room || most > high+room) {
		data.Y = spanning(data.Y.Label, max(least, low-room/2)-room/10, min(most, high+room/2)+room/10)
		data.Y.Min, data.Y.Max = min(data.Y.Min, nonzero(low)), max(data.Y.Max, nonzero(high))
	}
	line.Name, line.Color = "fit"+bandName(line), Black
	data.Series = append(data.Series, line)
	return Figure{Title: f.target.Name + " against " + f.input.Name, Subtitle: caption, Panels: []Panel{data, residuals}}, nil
}

func bandName(line Series) string {
	if line.Low == nil {
		return ""
	}
	return ", with 95% confidence"
}

// agreement shows predicted against actual values.
func (f *fitted) agreement() Figure {
	predicted := func(p part, i int) float64 { return p.Values[i] }
	data, residuals, caption := f.scatter(predicted, func(p part, i int) float64 { return p.actual[i] })
	residuals.X.Label = "predicted " + f.target.Name
	data.X.Label, data.Y.Label = "actual "+f.target.Name, residuals.X.Label
	var all []float64
	for i, s := range data.Series {
		data.Series[i].X, data.Series[i].Y = s.Y, s.X
		all = slices.Concat(all, s.X, s.Y)
	}
	data.Series = append(data.Series, diagonal(extent(all)))
	return Figure{Title: "Predicted against actual " + f.target.Name, Subtitle: caption, Panels: []Panel{data, residuals}}
}

func diagonal(low, high float64) Series {
	return Series{Name: "perfect agreement", Style: dotted, Color: Black, X: []float64{low, high}, Y: []float64{low, high}}
}
