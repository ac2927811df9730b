package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train"
)

// Fit shows how well a run fits the sets that it was given. The test set may be nil.
//
// With one input it shows the data, the fitted curve and its [train.Band], and
// otherwise predicted against actual values; the residuals are beside them. A
// classifier's probabilities are set against the share of rows in each class.
func Fit(run *train.Run, training, test *datasets.Set) (Figure, error) {
	if run.Predictor == nil {
		return Figure{}, errors.New("the run diverged, so there is no fit to draw: lower Settings.Rate")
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
	actual []float64
	input  []float64 // the only input's number, or the index of its level
	row    []float64 // any one, for the inputs that the model ignores
}

func newFitted(run *train.Run, training, test *datasets.Set) (*fitted, error) {
	if training == nil {
		return nil, errors.New("there is no data, so there is no fit to draw: draw the path")
	}
	if err := training.Check(); err != nil {
		return nil, err
	}
	inputs, err := run.Predictor.Uses(training)
	if err != nil {
		return nil, err
	}
	schema := run.Predictor.Schema()
	f := &fitted{Run: run, target: schema.Target}
	if len(inputs) == 1 && !inputs[0].Indicator && len(inputs[0].Features()) > 0 && len(inputs[0].Levels) <= mostLevels && len(f.target.Levels) <= mostColors {
		f.input, f.offset = &inputs[0], slices.Index(schema.Features(), inputs[0].Features()[0])
	}
	if test == nil {
		return f, f.add("data", Blue, training)
	}
	return f, cmp.Or(f.add("training", Blue, training), f.add("test", Orange, test))
}

func (f *fitted) add(name string, color Color, set *datasets.Set) (err error) {
	p := part{name: name, color: color}
	if p.Predictions, err = f.Predictor.Predict(set); err != nil {
		return err
	}
	set, err = set.Select(f.Predictor.Schema().Inputs)
	if err == nil && f.target.Levels != nil {
		set, err = set.Classes(f.target.Levels)
	}
	if err != nil {
		return err
	}
	p.actual, p.row = set.Y.Float64s(), set.X.Float64s()[:set.Cols()]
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
	name, score := "R²", func(s train.Score) float64 { return s.R2 }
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

// scatter returns a dot for each row that is shown, and another for its residual.
func (f *fitted) scatter(x, y func(p part, i int) float64) (data, residuals Panel, caption string) {
	const mostDots, fewDots = 3000, 150
	residuals.Y = Axis{Label: "residual (actual − predicted)", Rules: []Rule{{Color: Black}}}
	rows, shown, undefined := 0, 0, 0
	for _, p := range f.parts {
		rows += len(p.actual)
	}
	for _, p := range f.parts {
		dots := Series{Name: p.name, Style: Cloud, Color: p.color}
		if rows <= fewDots {
			dots.Style = Dots
		}
		misses := dots
		for _, i := range p.sample(max(fewDots, mostDots*len(p.actual)/rows)) {
			dots.Add(x(p, i), y(p, i))
			misses.Add(x(p, i), p.actual[i]-p.Values[i])
		}
		data.Series, residuals.Series = append(data.Series, dots), append(residuals.Series, misses)
		shown += len(dots.X)
		undefined += len(p.Values) - floats.Count(drawable, p.Values)
	}
	if shown < rows {
		caption = fmt.Sprintf("The dots are a sample of %s, with the most extreme among them. ", count(shown, "row"))
	}
	if undefined > 0 {
		caption += fmt.Sprintf("The prediction is undefined for %s.", count(undefined, "row"))
	}
	return data, residuals, caption
}

// sample returns all the rows or, if they are more than n, about that many. It always
// has those at the ends of each axis, since an outlier is what one looks for.
func (p part) sample(n int) (rows []int) {
	const worst = 10
	total := len(p.actual)
	for i := range min(n, total) {
		if total > n {
			i = int(scattered(i) * float64(total))
		}
		rows = append(rows, i)
	}
	misses := floats.SubTo(make([]float64, total), p.actual, p.Values)
	for _, values := range [][]float64{p.actual, p.Values, p.input, misses} {
		if values != nil {
			rows = append(rows, floats.MinIdx(values), floats.MaxIdx(values))
		}
	}
	for i, miss := range misses {
		misses[i] = math.Abs(miss)
	}
	for range worst {
		i := floats.MaxIdx(misses)
		rows, misses[i] = append(rows, i), 0
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// scattered spreads whole numbers evenly from 0 to 1, in step with no period.
func scattered(i int) float64 {
	_, share := math.Modf(float64(i) * math.Phi)
	return share
}

// jittered moves the i-th row aside from its level, so that rows do not hide each other.
func (f *fitted) jittered(x float64, i int) float64 {
	const width = 0.5
	if f.input.Levels == nil {
		return x
	}
	return x + width*(rand.New(rand.NewPCG(uint64(i), 0)).Float64()-0.5)
}
