package study

import (
	"fmt"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/train/chart"
)

func (s *syntheticStudy) curvesFigure() chart.Figure {
	f := chart.Figure{Title: "Both losses for five sizes of training set"}
	// The panels share their axes, which show all but an exact fit's endless fall.
	steps, loss := stepAxis, logAxis("mean squared error", noiseFloor)
	loss.Min = synthetic.NoiseFloor
	for _, c := range s.Curves {
		steps.Max = max(steps.Max, c.Run.ForecastSteps)
		start := c.Run.run.History[0]
		loss.Max = max(loss.Max, start.Train, start.Test, c.TestLimit)
		if c.TrainLimit > 0 {
			loss.Min = min(loss.Min, c.TrainLimit/2)
		}
	}
	for _, c := range s.Curves {
		p, rate := c.problem, c.Run.Rate
		training, test := chart.Curves(c.Run.run)
		trainingNext := sequel(c.Run, training.Color, func(t float64) float64 { return p.loss(p.training, p.forecast.Weights(rate, t)) })
		testNext := sequel(c.Run, test.Color, func(t float64) float64 { return p.loss(p.test, p.forecast.Weights(rate, t)) })
		trainingNext.Name, testNext.Name = "training, forecast", "test, forecast"
		f.Panels = append(f.Panels, chart.Panel{
			Title: count(c.Rows) + " rows", X: steps, Y: loss, Series: []chart.Series{training, test, trainingNext, testNext},
		})
	}
	f.Panels = append(f.Panels, s.finalLossesPanel())
	return f
}

func (s *syntheticStudy) finalLossesPanel() chart.Panel {
	rows := logAxis("training rows")
	training, test := chart.Series{Style: chart.Dots, Color: chart.Blue}, chart.Series{Style: chart.Dots, Color: chart.Orange}
	for _, c := range s.Curves {
		rows.Ticks = append(rows.Ticks, float64(c.Rows))
		training.Add(float64(c.Rows), c.TrainLimit)
		test.Add(float64(c.Rows), c.TestLimit)
	}
	return chart.Panel{Title: "Final losses", X: rows, Y: logAxis("mean squared error", noiseFloor), Series: []chart.Series{training, test}}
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
