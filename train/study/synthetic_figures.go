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

func (s *syntheticStudy) curvesFigure() chart.Figure {
	f := chart.Figure{Title: "Both losses for five sizes of training set"}
	steps, loss := stepAxis, logAxis("mean squared error", noiseFloor)
	loss.Min, loss.Max = 2e-4, 6
	for _, c := range s.Curves {
		steps.Max = max(steps.Max, c.Run.ForecastSteps)
	}
	trainingLimits, testLimits := chart.Series{Style: chart.Dots, Color: chart.Blue}, chart.Series{Style: chart.Dots, Color: chart.Orange}
	for _, c := range s.Curves {
		trainingLimits.Add(float64(c.Rows), c.TrainLimit)
		testLimits.Add(float64(c.Rows), c.TestLimit)

		p, rate := c.problem, c.Run.Rate
		training, test := chart.Curves(c.Run.run)
		trainingNext := sequel(c.Run, training.Color, func(t float64) float64 { return p.loss(p.training, p.forecast.Weights(rate, t)) })
		testNext := sequel(c.Run, test.Color, func(t float64) float64 { return p.loss(p.test, p.forecast.Weights(rate, t)) })
		trainingNext.Name, testNext.Name = "training, forecast", "test, forecast"
		f.Panels = append(f.Panels, chart.Panel{
			Title: count(c.Rows) + " rows", X: steps, Y: loss, Series: []chart.Series{training, test, trainingNext, testNext},
		})
	}
	f.Panels = append(f.Panels, chart.Panel{
		Title: "Final losses", X: logAxis("training rows"), Y: loss, Series: []chart.Series{trainingLimits, testLimits},
	})
	return f
}

func (s sizes) series(name string, color chart.Color, of func(size) spread) chart.Series {
	series := chart.Series{Name: name, Style: chart.Linked, Color: color}
	for _, size := range s.All {
		band(&series, float64(size.Rows), of(size))
	}
	return series
}

func (s *syntheticStudy) rowsAxis() chart.Axis {
	rank := s.Spectrum.Rank
	return logAxis("training rows", chart.Rule{Name: fmt.Sprintf("the rank, %d", rank), At: float64(rank), Color: chart.Red})
}

func (s *syntheticStudy) forecastNote() string {
	return fmt.Sprintf("Forecasts: the median of %d data sets, and the 10th to 90th percentile", s.Sizes.Draws)
}

func (s *syntheticStudy) peakFigure() chart.Figure {
	return chart.Figure{
		Title: "Test loss against the number of rows", Subtitle: s.forecastNote(),
		Panels: []chart.Panel{{
			X: s.rowsAxis(), Y: logAxis("test loss", noiseFloor),
			Series: []chart.Series{
				s.Sizes.series("trained to convergence", chart.Orange, size.testLimit),
				s.Sizes.series("stopped after "+count(longBudget)+" steps", chart.Blue, size.testAtBudget),
			},
		}},
	}
}

func (s *syntheticStudy) bestRatesFigure() chart.Figure {
	panel := func(title string, y chart.Axis, of func(size) spread) chart.Panel {
		return chart.Panel{Title: title, X: s.rowsAxis(), Y: y, Series: []chart.Series{s.Sizes.series("", chart.Blue, of)}}
	}
	rate := chart.Axis{Label: "best rate", Min: 1e-9, Max: 0.0042} // from zero, so that scatter does not pass for a trend
	return chart.Figure{
		Title: "The best rate, in three senses", Subtitle: s.forecastNote(),
		Panels: []chart.Panel{
			panel("Fewest steps to converge", rate, size.fastestRate),
			panel("Lowest training loss after "+count(shortBudget)+" steps", rate, size.bestTrainRate),
			panel("Lowest test loss after "+count(longBudget)+" steps", rate, size.bestTestRate),
			panel("Steps needed at the fastest rate", logAxis("steps"), size.fewestSteps),
		},
	}
}
