package study

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/train/chart"
)

var noiseFloor = chart.Rule{Name: "noise floor", At: synthetic.NoiseFloor, Color: chart.Black}

func (s *syntheticStudy) figures() map[string]chart.Figure {
	return map[string]chart.Figure{
		"stopping":       s.stoppingFigure(),
		"rates":          s.ratesFigure(),
		"losses":         s.lossFigure(),
		"weights":        s.weightsFigure(),
		"spectrum":       s.spectrumFigure(),
		"sizes":          s.curvesFigure(),
		"double-descent": s.peakFigure(),
		"best-rates":     s.bestRatesFigure(),
	}
}

func (s *syntheticStudy) stoppingFigure() chart.Figure {
	panel := func(c curve, stops stops) chart.Panel {
		p, rate := c.problem, c.Run.Rate
		curve := chart.Series{Name: "forecast", Style: chart.Dashed, Color: chart.Grey}
		for _, step := range logSteps(300, 1, stops.Gap.Step) {
			curve.Add(step, p.forecast.Gap(rate, step)/p.solution.Loss)
		}
		mark := func(name string, style chart.Style, color chart.Color, at stop) chart.Series {
			return chart.Series{Name: name, Style: style, Color: color, X: []float64{at.Step}, Y: []float64{at.Excess}}
		}
		return chart.Panel{
			Title: count(c.Rows) + " rows", X: stepAxis, Y: logAxis("(L − L*) / L*"),
			Series: []chart.Series{
				curve,
				mark("small change", chart.Crosses, chart.Red, stops.SmallChange),
				mark("small relative change", chart.Rings, chart.Red, stops.SmallRelativeChange),
				mark("small gradient", chart.Crosses, chart.Blue, stops.SmallGradient),
				mark("small relative gradient", chart.Rings, chart.Blue, stops.SmallRelativeGradient),
				mark("small gap", chart.Dots, chart.Black, stops.Gap),
			},
		}
	}
	return chart.Figure{
		Title:  "Where each rule would stop",
		Panels: []chart.Panel{panel(s.Curve(1000), s.Stopping.Rows1000), panel(s.Curve(100), s.Stopping.Rows100)},
	}
}

func (s *syntheticStudy) ratesFigure() chart.Figure {
	loss := logAxis("training loss")
	loss.Max = 10 * s.Model.LossAtZero
	return chart.Figure{
		Title:    "Rates on both sides of the limit",
		Subtitle: "The stable limit is " + digits(5, s.Spectrum.StableLimit),
		Panels:   []chart.Panel{{X: stepAxis, Y: loss, Series: rateCurves(s.Rates, 0)}},
	}
}

func (s *syntheticStudy) lossFigure() chart.Figure {
	run := s.Curve(trainRows).Run
	f := chart.Losses(run.run)
	f.Title = "Gradient descent reaches the noise floor"
	f.Subtitle = fmt.Sprintf("%d weights, %s training rows and %d test rows: %s steps at a rate of %s",
		s.Columns, count(trainRows), testRows, count(run.Steps), digits(4, run.Rate))
	f.Panels[0].Y = logAxis("mean squared error", noiseFloor)
	return f
}

func (s *syntheticStudy) weightsFigure() chart.Figure {
	w, index := s.Weights, chart.Axis{Label: "index of the weight"}
	errors := floats.SubTo(make([]float64, len(w.True)), w.Fitted, w.True)
	return chart.Figure{
		Title: "Fitted and true weights",
		Panels: []chart.Panel{
			{X: index, Y: chart.Axis{Label: "weight"}, Series: []chart.Series{
				indexed("true", chart.Rings, chart.Orange, 0, w.True), indexed("fitted", chart.Dots, chart.Blue, 0, w.Fitted),
			}},
			{X: index, Y: chart.Axis{Label: "fitted − true"}, Series: []chart.Series{indexed("", chart.Dots, chart.Blue, 0, errors)}},
		},
	}
}

func (s *syntheticStudy) spectrumFigure() chart.Figure {
	values, rank := s.problem.forecast.Eigenvalues, s.Spectrum.Rank
	flat := rank - s.Weights.FlatDirections
	return chart.Figure{
		Title: "How steeply the loss curves in each direction",
		Panels: []chart.Panel{{
			X: chart.Axis{Label: "direction, from the steepest"}, Y: logAxis("eigenvalue of the Hessian"),
			Series: []chart.Series{
				indexed("well determined", chart.Dots, chart.Blue, 1, values[:flat]),
				indexed("nearly flat", chart.Dots, chart.Orange, 1+flat, values[flat:rank]),
				indexed("exactly flat", chart.Crosses, chart.Red, 1+rank, values[rank:]),
			},
		}},
	}
}
