package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

// Paths shows runs on their way over the contours of the loss or, with one weight,
// along its curve. Several runs get a panel each, in the order of their rates; past
// twelve, neighbouring rates share one.
func Paths(l *train.Landscape) Figure {
	const mostPanels = 12
	runs := slices.SortedFunc(slices.Values(l.Runs), func(a, b *train.Run) int { return cmp.Compare(a.Rate, b.Rate) })
	t := terrain{Landscape: l, small: len(runs) > 2}
	if l.Loss != nil && len(l.Axes) == 2 {
		t.contours = grid(l.Loss).contours(map[bool]int{false: 12, true: 8}[t.small])
	}
	if len(runs) == 1 {
		return t.single(runs[0])
	}
	f := Figure{Title: "The path of descent at each rate", Subtitle: t.caption(), Square: true, Width: 900}
	if len(runs) == 4 {
		f.Width = 640 // two by two
	}
	for group := range slices.Chunk(runs, ceilDiv(len(runs), mostPanels)) {
		p := t.panel(group)
		p.Title = groupTitle(group)
		f.Panels = append(f.Panels, p)
	}
	return f
}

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
	return f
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

// A terrain is a landscape, and what all its panels share.
type terrain struct {
	*train.Landscape
	contours []contour
	small    bool // the panels have room for few labels
}

func (t terrain) caption() string {
	var text []string
	switch {
	case t.Names == nil:
		text = append(text, fmt.Sprintf("Of %s, this is the plane that holds %s of the path. The contours are the loss in that plane.",
			count(len(t.Origin), "weight"), percent(t.Share)))
	case len(t.Origin) > 2:
		text = append(text, fmt.Sprintf("The contours are the loss in the two largest of %s, as trained, with the rest held still.", count(len(t.Origin), "weight")))
	case len(t.Origin) == 2:
		text = append(text, "The contours are the loss, and the axes are the weights as trained.")
	default:
		text = append(text, "The curve is the loss against the only weight, as trained.")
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

// percent never rounds a part up to the whole.
func percent(share float64) string {
	if share > 0.999 && share < 1-1e-12 {
		return "over 99.9%"
	}
	return fmt.Sprintf("%.3g%%", 100*share)
}

// panel draws the last of the runs in colour, and any others behind it.
func (t terrain) panel(runs []*train.Run) Panel {
	p := t.axes()
	var trail Series
	var steps []int
	for i, run := range runs {
		if trail, steps = t.trail(run, p); i < len(runs)-1 {
			trail.Name, trail.Style, trail.Color = "lower rates", Outline, Sky
		}
		p.Series = append(p.Series, trail)
	}
	p.Series = append(p.Series, t.landmarks(runs[len(runs)-1])...)

	labels := newLabeller(p, t.small)
	if !t.small {
		p.Series = append(p.Series, labels.steps(trail, steps))
	}
	p.Series = append(t.ground(labels), p.Series...)
	return p
}

func (t terrain) axes() Panel {
	names := slices.Concat(t.Names, []string{"loss"})
	if t.Names == nil {
		names = []string{"main direction of the path", "second direction"}
	}
	p := Panel{X: spanning(names[0], t.X[0], t.X[len(t.X)-1]), Y: spanning(names[1], t.Y[0], t.Y[len(t.Y)-1])}
	if len(t.Axes) == 2 {
		p.NoGrid = true
		return p
	}
	// Leave out the walls, where they tower over all that the runs met.
	var met []float64
	for _, run := range t.Runs {
		for _, point := range run.Path {
			if w := point.Weights[0]; t.X[0] <= w && w <= t.X[len(t.X)-1] {
				met = append(met, point.Loss)
			}
		}
	}
	least, most := extent(met)
	low, high := extent(slices.Concat(slices.Concat(t.Loss...), met))
	if rise := most - least; rise > 1e-3*math.Abs(most) {
		low, high = max(low, least-rise), min(high, most+rise)
	}
	p.Y = spanning("loss", low-(high-low)/20, high+(high-low)/20)
	return p
}

// place returns where a panel shows a waypoint.
func (t terrain) place(point train.Waypoint) (x, y float64) {
	at := t.Project(point.Weights)
	if len(t.Axes) == 1 {
		return at[0], point.Loss
	}
	return at[0], at[1]
}

// trail returns a run's path, and the step of each point. One that diverges ends
// soon after it leaves the panel, or its returns would strike out the picture.
func (t terrain) trail(run *train.Run, p Panel) (s Series, steps []int) {
	const mostOutside = 4
	s = Series{Name: "steps", Style: Trail, Color: Blue}
	if run.Status == train.Diverged {
		s.Name, s.Color = "steps that diverge", Red
	}
	if len(run.Path) == 1 {
		return s, nil
	}
	outside := 0
	for _, point := range run.Path {
		x, y := t.place(point)
		s.Add(x, y)
		steps = append(steps, point.Step)
		outside += basic.OneIf(!inside(p.share(x, y)))
		if run.Status == train.Diverged && outside == mostOutside {
			break
		}
	}
	return s, steps
}

// landmarks returns the start, the end and the optimum.
func (t terrain) landmarks(run *train.Run) []Series {
	start, end := Series{Name: "start", Style: Rings, Color: Black}, Series{Name: "end", Style: Discs, Color: Orange}
	optimum := Series{Name: "optimum", Style: Crosses, Color: Green}
	if len(run.Path) > 1 {
		start.Add(t.place(run.Path[0]))
	}
	if run.Status != train.Diverged {
		end.Add(t.place(run.Path[len(run.Path)-1]))
	}
	if run.Status == train.Solved {
		end.Name = "solution"
	} else if t.Optimum != nil && len(t.Origin) == 2 && run.Status != train.Converged {
		if x, y := t.Optimum[0], t.Optimum[1]; inside(t.axes().share(x, y)) {
			optimum.Add(x, y)
		}
	}
	return []Series{start, end, optimum}
}

// ground returns the loss: its curve, or its contours and their labels.
func (t terrain) ground(labels *labeller) []Series {
	if len(t.Axes) == 1 && t.Loss != nil {
		return []Series{{Name: "loss", Color: Grey, X: t.X, Y: t.Loss[0]}}
	}
	lines, values := Series{Style: Outline, Color: Grey}, Series{Style: Text, Color: Grey}
	for _, c := range t.contours {
		for _, line := range c.lines {
			for _, at := range spaced(line, 1.0/200) {
				lines.Add(labels.panel.at(at))
			}
			lines.Add(math.NaN(), math.NaN())
		}
		size := math.Abs(c.level)
		labels.put(&values, label(c.level, size == 0 || size >= 1e-4 && size < 1e6), slices.Concat(c.lines...))
	}
	return []Series{lines, values}
}

// spaced returns a line's ends, and enough points between to keep its shape.
func spaced(line plotter.XYs, gap float64) plotter.XYs {
	kept := plotter.XYs{line[0]}
	for i, at := range line[1:] {
		if last := kept[len(kept)-1]; i == len(line)-2 || math.Hypot(at.X-last.X, at.Y-last.Y) >= gap {
			kept = append(kept, at)
		}
	}
	return kept
}
