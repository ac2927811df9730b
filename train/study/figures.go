package study

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/train/chart"
)

var stepAxis = chart.Axis{Label: "step", Log: true}

func logAxis(label string, rules ...chart.Rule) chart.Axis {
	return chart.Axis{Label: label, Log: true, Rules: rules}
}

// rateCurves returns each run's training loss less floor: solid and in cool
// colours, or dashed and in warm ones if its rate is unstable. The runs are in order of rate.
func rateCurves(runs []outcome, floor float64) (curves []chart.Series) {
	cool := []chart.Color{chart.Sky, chart.Blue, chart.Purple, chart.Green}
	warm := []chart.Color{chart.Orange, chart.Red, chart.Black, chart.Grey}
	stable := 0
	for i, o := range runs {
		curve := excess(o, floor)
		curve.Name = "rate " + digits(4, o.Rate)
		if o.ShareOfLimit > 1 {
			curve.Style, curve.Color = chart.Dashed, warm[(i-stable)%len(warm)]
		} else {
			curve.Color = cool[stable%len(cool)]
			stable++
		}
		curves = append(curves, curve)
	}
	return curves
}

// excess returns a run's training loss less floor.
func excess(o outcome, floor float64) chart.Series {
	curve, _ := chart.Curves(o.run)
	for i := range curve.Y {
		curve.Y[i] = max(0, curve.Y[i]-floor)
	}
	return curve
}

// sequel continues a run that was cut short, as a forecast of some quantity.
func sequel(o outcome, color chart.Color, at func(step float64) float64) chart.Series {
	s := chart.Series{Style: chart.Dashed, Color: color}
	if !o.Converged() {
		for _, step := range logSteps(150, float64(o.Steps), o.ForecastSteps) {
			s.Add(step, at(step))
		}
	}
	return s
}

// band adds a point with its spread.
func band(s *chart.Series, x float64, y spread) {
	s.Add(x, y.Median)
	s.Low, s.High = append(s.Low, y.Low), append(s.High, y.High)
}

// indexed returns values against their places, counted from first.
func indexed(name string, style chart.Style, color chart.Color, first int, values []float64) chart.Series {
	s := chart.Series{Name: name, Style: style, Color: color}
	for i, v := range values {
		s.Add(float64(first+i), v)
	}
	return s
}

// logSteps returns n whole numbers of steps, evenly spaced on a log axis.
func logSteps(n int, from, to float64) []float64 {
	steps := floats.LogSpan(make([]float64, n), max(from, 1), max(to, 1))
	for i := range steps {
		steps[i] = math.Round(steps[i])
	}
	return steps
}
