package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

// A terrain is a landscape, and what all its panels share.
type terrain struct {
	*train.Landscape
	contours []contour
	small    bool // the panels have room for few labels
}

func newTerrain(l *train.Landscape, small bool) terrain {
	t, levels := terrain{Landscape: l, small: small}, 12
	if small {
		levels = 8
	}
	if l.Loss != nil && len(l.Axes) == 2 {
		t.contours = grid(l.Loss).contours(levels)
	}
	return t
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
	const mostOutside, far = 4, 1000 // points, and widths of the panel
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
		if distance := p.share(x, y); len(steps) > 0 && math.Hypot(distance.X, distance.Y) > far {
			// An axis would bring each coordinate nearer by itself, and so bend the line.
			from, part := len(steps)-1, far/math.Hypot(distance.X, distance.Y)
			s.Add(s.X[from]+part*(x-s.X[from]), s.Y[from]+part*(y-s.Y[from]))
			return s, append(steps, point.Step)
		}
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
