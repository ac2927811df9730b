package chart

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
)

// inputs returns the only input's value in every row.
func (f *fitted) inputs() (all []float64) {
	for _, p := range f.parts {
		all = append(all, p.input...)
	}
	return all
}

// inputAxis is logarithmic if most rows would otherwise crowd its start, as doses do.
func (f *fitted) inputAxis() Axis {
	const crowded = 0.03 // of the axis
	if f.input.Levels != nil {
		return Axis{Label: f.input.Name, Names: f.input.Levels}
	}
	low, high := extent(f.inputs())
	positive := f.positiveInputs()
	near := floats.Count(func(v float64) bool { return v < crowded*high }, positive)
	if low >= 0 && near > 0 && 2*near >= len(positive) { // a control at zero gets a place of its own
		return Axis{Label: f.input.Name, Log: true, Min: low, Max: high}
	}
	return Axis{Label: f.input.Name, Min: nonzero(low), Max: nonzero(high)}
}

func (f *fitted) positiveInputs() []float64 {
	return slices.DeleteFunc(slices.Clone(f.inputs()), func(v float64) bool { return v <= 0 })
}

// line returns the fitted value, or the probability of a class, along the only input.
// The picture is of about the given height around its middle.
func (f *fitted) line(class int, x Axis, height, middle float64) (s Series, err error) {
	predict := func(xs []float64) ([]float64, error) {
		predictions, err := f.Predictor.Predict(f.rowsAt(xs))
		if err != nil {
			return nil, err
		}
		if predictions.Probabilities != nil {
			return mat.Col(nil, class, predictions.Probabilities), nil
		}
		return predictions.Values, nil
	}
	if f.input.Levels != nil {
		s = Series{Style: Whiskers, X: indices(len(f.input.Levels))}
		s.Y, err = predict(s.X)
	} else {
		s.X, s.Y, err = follow(predict, f.evenInputs(x.Log), middle-height, middle+height)
	}
	if len(s.X) == 1 { // the input never varies
		s.Style = Whiskers
	}
	if err != nil {
		return s, err
	}
	band, err := f.Band(f.rowsAt(s.X), class)
	if band == nil {
		return s, err
	}
	s.Low, s.High = band.Low, band.High
	if s.Style != Whiskers {
		s.trimBand(middle-height, middle+height)
	}
	return s, nil
}

// trimBand removes the band where the curve is out of sight, and just beside its
// breaks. The slopes are unbounded there, and the band would be a false upright line.
func (s *Series) trimBand(low, high float64) {
	const beside = 0.005 // of the width
	reach := beside * (s.X[len(s.X)-1] - s.X[0])
	var breaks []float64
	for i, y := range s.Y {
		if math.IsNaN(y) {
			breaks = append(breaks, s.X[i])
		}
	}
	for i, x := range s.X {
		next, _ := slices.BinarySearch(breaks, x-reach)
		if s.Y[i] < low || s.Y[i] > high || next < len(breaks) && breaks[next] <= x+reach {
			s.Low[i], s.High[i] = math.NaN(), math.NaN()
		}
	}
}

func indices(n int) (all []float64) {
	for i := range n {
		all = append(all, float64(i))
	}
	return all
}

func (f *fitted) evenInputs(log bool) []float64 {
	const points = 401
	low, high := extent(f.inputs())
	if log {
		xs := floats.LogSpan(make([]float64, points), slices.Min(f.positiveInputs()), high)
		if low == 0 {
			return append([]float64{0}, xs...)
		}
		return xs
	}
	return slices.Compact(floats.Span(make([]float64, points), low, high))
}

// rowsAt returns a row for each value of the only input.
func (f *fitted) rowsAt(values []float64) *datasets.Set {
	blank := slices.Clone(f.parts[0].row)
	clear(blank[f.offset:][:len(f.input.Features())])
	x := slices.Repeat(blank, len(values))
	for i, v := range values {
		f.input.Encode(x[i*len(blank)+f.offset:], v)
	}
	return &datasets.Set{
		X:      tensor.New(tensor.WithShape(len(values), len(blank)), tensor.WithBacking(x)),
		Y:      tensor.New(tensor.WithShape(len(values), 1), tensor.Of(tensor.Float64)),
		Schema: f.Predictor.Schema(),
	}
}

// follow returns points on the curve of a function, from those at xs on. It halves
// every stretch that is steep between low and high. One that stays so is a jump or
// a pole, and gets a NaN so that no line crosses it.
func follow(function func([]float64) ([]float64, error), xs []float64, low, high float64) (_, ys []float64, err error) {
	const halvings, mostPoints = 24, 20_000 // a curve that needs more is a blur anyway
	c := sketch{values: map[float64]float64{}, low: low, high: high}
	for round, fresh := 0, xs; len(fresh) > 0 && len(c.values) < mostPoints; round++ {
		values, err := function(fresh)
		if err != nil {
			return nil, nil, err
		}
		c.add(fresh, values)
		if round == halvings {
			breaks := c.middles(c.steep)
			c.add(breaks, slices.Repeat([]float64{math.NaN()}, len(breaks)))
			break
		}
		// The two sides of a spike may be level with each other.
		fresh = c.middles(func(i int) bool { return c.steep(i) || c.steep(i-1) && c.steep(i+1) })
	}
	for _, x := range c.xs {
		ys = append(ys, c.values[x])
	}
	return c.xs, ys, nil
}

// A sketch is the points of a curve that are known so far.
type sketch struct {
	xs        []float64 // in order
	values    map[float64]float64
	low, high float64 // what happens beyond these is out of sight
}

func (c *sketch) add(xs, values []float64) {
	for i, x := range xs {
		c.values[x] = values[i]
	}
	c.xs = slices.Sorted(maps.Keys(c.values))
}

// steep reports whether the curve leaps, begins or ends after its i-th point.
func (c *sketch) steep(i int) bool {
	const leap = 0.01 // of the height
	if i < 0 || i+1 >= len(c.xs) {
		return false
	}
	seen := func(i int) float64 { return max(c.low, min(c.values[c.xs[i]], c.high)) }
	a, b := seen(i), seen(i+1)
	return math.IsNaN(a) != math.IsNaN(b) || math.Abs(a-b) > leap*(c.high-c.low)
}

// middles returns that of each chosen stretch.
func (c *sketch) middles(chosen func(i int) bool) (xs []float64) {
	for i := range len(c.xs) - 1 {
		if chosen(i) {
			xs = append(xs, (c.xs[i]+c.xs[i+1])/2)
		}
	}
	return xs
}
