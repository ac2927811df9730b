package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// dotted is the style of rules.
const dotted Style = -1

func (r Rule) series() Series { return Series{Name: r.Name, Style: dotted, Color: r.Color} }

// draw joins or marks an unbroken stretch of points.
func (s Series) draw(c draw.Canvas, points []vg.Point) {
	line := draw.LineStyle{Color: s.Color.ink(), Width: 1.8}
	switch s.Style {
	case Dots, Rings, Crosses:
		s.mark(c, points...)
		return
	case Dashed:
		line.Dashes = []vg.Length{5, 2.5}
	case dotted:
		line.Width, line.Dashes = 1.1, []vg.Length{1.5, 2.5}
	case Hairline:
		line.Width = 0.6
	}
	c.StrokeLines(line, c.ClipLinesXY(thin(points))...)
	if s.Style == Linked || len(points) == 1 {
		s.mark(c, points...)
	}
}

func (s Series) mark(c draw.Canvas, points ...vg.Point) {
	line := draw.LineStyle{Color: s.Color.ink(), Width: 1.2}
	for _, p := range points {
		if !c.Contains(p) {
			continue
		}
		c.SetLineStyle(line)
		switch s.Style {
		case Crosses:
			c.StrokeLine2(line, p.X-3, p.Y-3, p.X+3, p.Y+3)
			c.StrokeLine2(line, p.X-3, p.Y+3, p.X+3, p.Y-3)
		case Rings:
			c.Stroke(circle(p, 3.8))
		default:
			c.Fill(circle(p, 2.4))
		}
	}
}

func circle(centre vg.Point, radius vg.Length) (path vg.Path) {
	path.Move(centre.Add(vg.Point{X: radius}))
	path.Arc(centre, radius, 0, 2*math.Pi)
	path.Close()
	return path
}

// drawKey draws the legend's sample of s.
func (s Series) drawKey(c draw.Canvas, from vg.Point, length vg.Length) {
	switch s.Style {
	case Dots, Rings, Crosses:
		s.mark(c, from.Add(vg.Point{X: length - 5}))
		return
	case Linked:
		s.mark(c, from.Add(vg.Point{X: length / 2}))
		s.Style = Line
	}
	s.draw(c, []vg.Point{from, from.Add(vg.Point{X: length})})
}

func (s Series) drawBand(f frame) {
	low, high := slices.Concat(f.stretches(s.X, s.Low)...), slices.Concat(f.stretches(s.X, s.High)...)
	slices.Reverse(high)
	tint := s.Color.ink()
	tint.A = 0x30
	if outline := slices.Concat(thin(low), thin(high)); len(outline) > 2 {
		f.FillPolygon(tint, f.ClipPolygonXY(outline))
	}
}

// thin drops the points of a line that the eye would not miss. Of those within
// a hair's breadth of each other across, it keeps the ends and the extremes.
func thin(points []vg.Point) (kept []vg.Point) {
	const hair = 1.5
	byHeight := func(a, b vg.Point) int { return cmp.Compare(a.Y, b.Y) }
	for len(points) > 0 {
		n := 1
		for n < len(points) && max(points[n].X-points[0].X, points[0].X-points[n].X) < hair {
			n++
		}
		group := points[:n]
		lowest, highest := slices.MinFunc(group, byHeight), slices.MaxFunc(group, byHeight)
		for i, p := range group {
			if i == 0 || i == n-1 || highest.Y > lowest.Y && (p == lowest || p == highest) {
				kept = append(kept, p)
			}
		}
		points = points[n:]
	}
	return kept
}
