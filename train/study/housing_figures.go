package study

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/chart"
)

func (s *housingStudy) figures() map[string]chart.Figure {
	return map[string]chart.Figure{
		"predictions": s.predictionsFigure(),
		"convergence": s.convergenceFigure(),
		"paths":       s.pathsFigure(),
		"steps":       s.stepsFigure(),
		"scaling":     s.scalingFigure(),
	}
}

// predictionsFigure groups the rows, since thousands of dots would be a blot.
func (s *housingStudy) predictionsFigure() chart.Figure {
	const groups = 25
	predictions, order := slices.Clone(s.Normal.predictions), make([]int, s.ValidationRows)
	floats.ArgsortStable(predictions, order)
	actual := chart.Series{Name: "median, and 10th to 90th percentile", Style: chart.Linked, Color: chart.Blue}
	for rows := range slices.Chunk(order, basic.CeilDiv(len(order), groups)) {
		var predicted, values []float64
		for _, row := range rows {
			predicted = append(predicted, s.Normal.predictions[row])
			values = append(values, s.Raw.problem.test.Y.Float64s()[row])
		}
		band(&actual, stat.Quantile(0.5, stat.Empirical, predicted, nil), newSpread(values))
	}
	perfect := chart.Series{Name: "perfect prediction", Style: chart.Dashed, Color: chart.Grey, X: actual.X, Y: actual.X}
	return chart.Figure{
		Title: "Predictions on the validation rows",
		Panels: []chart.Panel{{
			X: chart.Axis{Label: "predicted " + s.Target}, Y: chart.Axis{Label: "actual " + s.Target},
			Series: []chart.Series{perfect, actual},
		}},
	}
}

func (s *housingStudy) convergenceFigure() chart.Figure {
	least := s.Standardised.problem.solution.Loss
	loss := logAxis("L", chart.Rule{Name: "least possible loss, L*", At: least, Color: chart.Black})
	gap := logAxis("L − L*")
	loss.Max = 3 * s.Fastest.run.History[0].Train
	gap.Max = loss.Max
	return chart.Figure{
		Title:    "The loss after every step",
		Subtitle: "Standardised features, whose stable limit is " + digits(4, s.Standardised.Spectrum.StableLimit),
		Panels: []chart.Panel{
			{Title: "Training loss", X: stepAxis, Y: loss, Series: s.rateCurves(0)},
			{Title: "What is left to gain", X: stepAxis, Y: gap, Series: s.rateCurves(least)},
		},
	}
}

// rateCurves draws the fastest run last, since its neighbours would hide it, and marks its end.
func (s *housingStudy) rateCurves(floor float64) []chart.Series {
	if !s.Fastest.Converged() {
		return rateCurves(s.Rates, floor)
	}
	others := slices.DeleteFunc(slices.Clone(s.Rates), func(o outcome) bool { return o.run == s.Fastest.run })
	fastest := excess(s.Fastest, floor)
	fastest.Name, fastest.Color = "rate "+digits(4, s.Fastest.Rate)+", the fastest", chart.Black
	end := chart.Series{Name: "where it converges, at step " + count(s.Fastest.Steps), Style: chart.Discs, Color: chart.Black}
	end.Add(float64(s.Fastest.Steps), fastest.Y[len(fastest.Y)-1])
	return append(rateCurves(others, floor), fastest, end)
}

func (s *housingStudy) pathsFigure() chart.Figure {
	panel := func(name string, of scaling) chart.Panel {
		p := chart.Path(of.landscape)
		p.Title = name + ": " + count(of.Run.Steps) + " steps"
		if !of.Run.Converged() {
			p.Title += ", cut short"
		}
		return p
	}
	return chart.Figure{
		Title: "The path of descent over the contours of the loss", Subtitle: "Each at 90% of its own stable limit",
		Panels: []chart.Panel{panel("Raw", s.Raw), panel("Standardised", s.Standardised)}, Square: true,
	}
}

func (s *housingStudy) stepsFigure() chart.Figure {
	forecast, limit := s.Standardised.problem.forecast, s.Standardised.Spectrum.StableLimit
	panel := func(title string, rate chart.Axis, from float64) chart.Panel {
		theory := chart.Series{Name: "forecast", Style: chart.Dashed, Color: chart.Grey}
		for _, r := range floats.LogSpan(make([]float64, 2000), from*limit, 0.9992*limit) {
			theory.Add(r, forecast.Steps(r, tolerance))
		}
		runs := chart.Series{Name: "real runs", Style: chart.Dots, Color: chart.Blue}
		for _, o := range s.Scan {
			if o.Converged() && o.ShareOfLimit > 0.99*from {
				runs.Add(o.Rate, float64(o.Steps))
			}
		}
		best := chart.Series{Name: "fastest", Style: chart.Rings, Color: chart.Red}
		if s.Fastest.Converged() {
			best.Add(s.Fastest.Rate, float64(s.Fastest.Steps))
		}
		rate.Rules = []chart.Rule{{Name: "stable limit", At: limit, Color: chart.Black}}
		return chart.Panel{Title: title, X: rate, Y: logAxis("steps to converge"), Series: []chart.Series{theory, runs, best}}
	}
	return chart.Figure{
		Title:  "Steps against rate",
		Panels: []chart.Panel{panel("All rates", logAxis("rate"), 0.02), panel("Near the limit", chart.Axis{Label: "rate"}, 0.8)},
	}
}

func (s *housingStudy) scalingFigure() chart.Figure {
	var series []chart.Series
	add := func(name string, color chart.Color, of scaling) {
		p := of.problem
		run := excess(of.Run, p.solution.Loss)
		next := sequel(of.Run, color, func(step float64) float64 { return p.forecast.Gap(of.Run.Rate, step) })
		run.Name, run.Color, next.Name = name, color, name+", forecast"
		series = append(series, run, next)
	}
	add("standardised", chart.Blue, s.Standardised)
	add("raw", chart.Orange, s.Raw)
	return chart.Figure{
		Title:    "Raw and standardised features",
		Subtitle: "Each at 90% of its own stable limit",
		Panels:   []chart.Panel{{X: stepAxis, Y: logAxis("L − L*"), Series: series}},
	}
}
