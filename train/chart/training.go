package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train"
)

var english = message.NewPrinter(language.English)

// count writes a number of things, as "1,000 rows".
func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return english.Sprintf("%d %s", n, thing)
}

// Sweep shows the training loss of every run, and beside it the steps that each
// rate took or, if none converged, the loss that it reached.
func Sweep(c *train.Comparison) Figure {
	runs := slices.SortedFunc(slices.Values(c.Runs), func(a, b *train.Run) int { return cmp.Compare(a.Rate, b.Rate) })
	f := Figure{
		Title:    "Learning rates compared",
		Subtitle: "Every rate diverged",
		Panels:   []Panel{sweepCurves(runs, c.Best), sweepOutcomes(runs, c)},
	}
	if c.Best != nil {
		f.Subtitle = "The best run " + outcome(c.Best)
	}
	return f
}

// sweepCurves colours and names a few of the runs, and leaves the rest grey.
func sweepCurves(runs []*train.Run, best *train.Run) Panel {
	var sound, diverged []*train.Run
	for _, run := range runs {
		if run.Status == train.Diverged {
			diverged = append(diverged, run)
		} else if run != best {
			sound = append(sound, run)
		}
	}
	colors := map[*train.Run]Color{best: Green}
	spread(colors, sound, Sky, Blue, Purple, Black)
	spread(colors, diverged, Orange, Red)

	var others, named []Series
	for _, run := range runs {
		curve, _ := Curves(run)
		color, ok := colors[run]
		if !ok {
			curve.Name, curve.Color, curve.Style = "other rates", Grey, Hairline
			others = append(others, curve)
			continue
		}
		if curve.Name, curve.Color = fmt.Sprintf("rate %.4g", run.Rate), color; run.Status == train.Diverged {
			curve.Style = Dashed
		}
		named = append(named, curve)
	}
	p := lossPanel(append(others, named...)...)
	p.Y.Label = "training loss"
	if best != nil && len(diverged) > 0 && len(best.History) > 0 {
		// Let the runs that blow up leave the picture, or they would flatten the rest.
		first, last := best.History[0].Train, best.Train.Loss
		if p.Y.Max = first + 4*math.Abs(first-last); last < 0 {
			p.Y.Min = last - 0.1*math.Abs(first-last)
		}
	}
	return p
}

// spread gives the colours to runs that are evenly spaced from first to last.
func spread(colors map[*train.Run]Color, runs []*train.Run, choice ...Color) {
	n := min(len(runs), len(choice))
	for i := range n {
		colors[runs[i*(len(runs)-1)/max(1, n-1)]] = choice[i]
	}
}

func sweepOutcomes(runs []*train.Run, c *train.Comparison) Panel {
	p := Panel{
		X: Axis{Label: "rate", Log: true, Rules: []Rule{{fmt.Sprintf("stable limit, %.4g", c.MaxRate), c.MaxRate, Black}}},
		Y: Axis{Label: "steps taken", Log: true},
	}
	// No lines here: in the shared legend, a line stands for one rate's curve.
	converged := Series{Name: "converged", Style: Dots, Color: Black}
	unfinished := Series{Name: "did not finish", Style: Dots, Color: Grey}
	diverged := Series{Name: "diverged", Style: Crosses, Color: Red}
	best := Series{Name: "best rate", Style: Rings, Color: Green}
	height := func(run *train.Run) float64 { return float64(run.Steps) }
	if c.Best != nil && c.Best.Status != train.Converged {
		p.Y.Label, unfinished.Color = "training loss at the end", Black
		height = func(run *train.Run) float64 {
			if run.Status == train.Diverged && len(run.History) > 0 {
				return run.History[0].Train // its last loss is off any scale
			}
			return run.Train.Loss
		}
		diverged.Name = "diverged (shown at its first loss)"
	}
	for _, run := range runs {
		series := map[train.Status]*Series{train.Converged: &converged, train.Diverged: &diverged}[run.Status]
		cmp.Or(series, &unfinished).Add(run.Rate, height(run))
		if run == c.Best {
			best.Add(run.Rate, height(run))
		}
	}
	p.Series = []Series{converged, unfinished, diverged, best}
	return p
}

// Differences shows how far each gradient is from a central difference, against
// the step of the difference. The check must have asked for its Steps.
func Differences(r *gradcheck.Report) Figure {
	autodiff := Series{Name: "autodiff", Style: Linked, Color: Blue}
	hand := Series{Name: "derived by hand", Style: Dashed, Color: Orange}
	for _, step := range r.Steps {
		autodiff.Add(step.Size, step.AutodiffError)
		if !math.IsNaN(step.HandError) {
			hand.Add(step.Size, step.HandError)
		}
	}
	return Figure{
		Title:    "Gradients against central differences",
		Subtitle: "A right gradient agrees closely at some step. A wrong one's error stays level.",
		Panels: []Panel{{
			X:      Axis{Label: "step of the difference, as a share of the weights' scale", Log: true},
			Y:      Axis{Label: "relative error", Log: true},
			Series: []Series{autodiff, hand},
		}},
	}
}
