package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

// Paths shows runs on their way over the contours of the loss or, with one weight,
// along its curve. Several runs get a panel each, in the order of their rates; past
// twelve, neighbouring rates share one.
func Paths(l *train.Landscape) Figure {
	const mostPanels = 12
	runs := slices.SortedFunc(slices.Values(l.Runs), func(a, b *train.Run) int { return cmp.Compare(a.Rate, b.Rate) })
	t := newTerrain(l, len(runs) > 2 || len(runs) == 2 && l.CloseUp != nil)
	if len(runs) == 1 {
		return t.single(runs[0])
	}
	f := Figure{Title: "The path of descent at each rate", Subtitle: t.caption(), Square: true, Width: 900}
	for group := range slices.Chunk(runs, basic.CeilDiv(len(runs), mostPanels)) {
		p := t.panel(group)
		p.Title = groupTitle(group)
		f.Panels = append(f.Panels, p)
	}
	f.Panels = append(f.Panels, t.closeUp()...)
	if len(f.Panels) == 4 {
		f.Width = 640 // two by two
	}
	return f
}

// Path returns the landscape's runs as one small panel, to set beside others in a square figure.
func Path(l *train.Landscape) Panel { return newTerrain(l, true).panel(l.Runs) }

func (t terrain) single(run *train.Run) Figure {
	f := Figure{
		Title:    "The path of " + methodName(run),
		Subtitle: "This run " + outcome(run) + ". " + t.caption(),
		Panels:   []Panel{t.panel(t.Runs)},
		Width:    560,
		Square:   len(t.Axes) == 2,
	}
	if run.Status == train.Solved {
		f.Title = "The loss around the solution"
	}
	if t.CloseUp != nil {
		f.Panels, f.Width = append(f.Panels, t.closeUp()...), 1000
		f.Panels[0].Title = "The whole run"
	}
	return f
}

// closeUp returns the panel of a fine zigzag, if there is one.
func (t terrain) closeUp() []Panel {
	if t.CloseUp == nil {
		return nil
	}
	near, run := newTerrain(t.CloseUp, t.small), t.CloseUp.Runs[0]
	p := near.axes()
	trail, _ := near.trail(run, p)
	p.Series = []Series{trail}
	p.Series = append(near.ground(newLabeller(p, t.small)), trail)
	p.Title = fmt.Sprintf("Close-up of steps %d to %d", run.Path[0].Step, run.Path[len(run.Path)-1].Step)
	if len(t.Runs) > 1 {
		p.Title = fmt.Sprintf("rate %.4g: steps %d–%d", run.Rate, run.Path[0].Step, run.Path[len(run.Path)-1].Step)
	}
	return []Panel{p}
}

func groupTitle(runs []*train.Run) string {
	first, last := runs[0], runs[len(runs)-1]
	switch {
	case len(runs) > 1:
		return fmt.Sprintf("rates %.4g to %.4g", first.Rate, last.Rate)
	case last.Status == train.Diverged:
		return fmt.Sprintf("rate %.4g: diverged", last.Rate)
	case last.Status == train.Converged:
		return fmt.Sprintf("rate %.4g: %s", last.Rate, count(last.Steps, "step"))
	}
	return fmt.Sprintf("rate %.4g: did not finish", last.Rate)
}

func (t terrain) caption() string {
	var text []string
	switch {
	case t.Names == nil:
		text = append(text, fmt.Sprintf("Of %s, this is the plane that holds %s of %s. The contours are the loss in that plane.",
			count(len(t.Origin), "weight"), percent(t.Share), t.subject()))
	case len(t.Origin) > 2:
		text = append(text, fmt.Sprintf("The contours are the loss in the two largest of %s, as trained, with the rest held still.", count(len(t.Origin), "weight")))
	case len(t.Origin) == 2:
		text = append(text, "The contours are the loss, and the axes are the weights as trained.")
	default:
		text = append(text, "The curve is the loss against the only weight, as trained.")
	}
	if t.stoodStill() {
		text = append(text, "The steps are too short to see.")
	}
	if step := t.lastDenseStep(); step < math.MaxInt {
		text = append(text, english.Sprintf("After step %d, only some steps are shown.", step))
	}
	if t.CloseUp != nil && t.CloseUp.Names != nil {
		text = append(text, "The last panel is a close-up of a fine zigzag.")
	} else if t.CloseUp != nil {
		text = append(text, "The last panel is a close-up of a fine zigzag, in the plane that holds "+percent(t.CloseUp.Share)+" of it.")
	}
	if t.Loss == nil {
		return strings.Join(append(text, "The loss is missing, because the work on it was interrupted."), " ")
	}
	if t.Sample > 0 {
		text = append(text, fmt.Sprintf("The loss is that of a sample of %s.", count(t.Sample, "row")))
	}
	if slices.ContainsFunc(slices.Concat(t.Loss...), func(v float64) bool { return !drawable(v) }) {
		text = append(text, "In blank parts it is undefined or overflows.")
	}
	return strings.Join(text, " ")
}

// stoodStill reports whether the only run took steps, but never left its start's mark.
func (t terrain) stoodStill() bool {
	const mark = 0.005 // of the panel
	p, path := t.axes(), t.Runs[0].Path
	start := p.share(t.place(path[0]))
	return len(t.Runs) == 1 && len(path) > 1 && !slices.ContainsFunc(path, func(point train.Waypoint) bool {
		at := p.share(t.place(point))
		return !(math.Hypot(at.X-start.X, at.Y-start.Y) < mark)
	})
}

// lastDenseStep returns the first step whose successor some path lacks, or MaxInt.
func (t terrain) lastDenseStep() int {
	step := math.MaxInt
	for _, run := range t.Runs {
		for i, point := range run.Path {
			if point.Step != i {
				step = min(step, i-1)
			}
		}
	}
	return step
}

// subject names what the plane was chosen for.
func (t terrain) subject() string {
	diverged := 0
	for _, run := range t.Runs {
		diverged += basic.OneIf(run.Status == train.Diverged)
	}
	switch {
	case diverged == len(t.Runs):
		return "the first steps"
	case diverged > 0:
		return "the paths that do not diverge"
	case len(t.Runs) > 1:
		return "the paths"
	}
	return "the path"
}

// percent never rounds a part up to the whole.
func percent(share float64) string {
	if share > 0.999 && share < 1-1e-12 {
		return "over 99.9%"
	}
	return fmt.Sprintf("%.3g%%", 100*share)
}
