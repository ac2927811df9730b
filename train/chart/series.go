package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// dotted is the style of rules.
const dotted Style = -1

func (r Rule) series() Series { return Series{Name: r.Name, Style: dotted, Color: r.Color} }

// A layer can be drawn both in a plot and in a legend.
type layer interface {
	plot.Plotter
	plot.Thumbnailer
}

// layers joins or marks an unbroken stretch of points, or does both.
func (s Series) layers(points plotter.XYs, hair float64) []layer {
	ink := s.Color.ink()
	line := &plotter.Line{XYs: thin(points, hair), LineStyle: draw.LineStyle{Color: ink, Width: 1.8}}
	marks := func(shape draw.GlyphDrawer, radius vg.Length) layer {
		return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: ink, Shape: shape, Radius: radius}}
	}
	dots := marks(draw.CircleGlyph{}, 2.4)
	switch s.Style {
	case Dots:
		return []layer{dots}
	case Rings:
		return []layer{marks(boldGlyph{draw.RingGlyph{}}, 3.8)}
	case Crosses:
		return []layer{marks(boldGlyph{draw.CrossGlyph{}}, 4.2)}
	case Discs:
		return []layer{marks(draw.CircleGlyph{}, 3.8)}
	case Whiskers:
		return []layer{marks(strokeGlyph{}, 7)}
	case Text, Cells:
		return nil
	case Cloud:
		ink.A = 0x60
		return []layer{marks(draw.CircleGlyph{}, 1.6)}
	case Outline:
		line.XYs, line.Width = points, 0.7
	case Trail:
		line.XYs, line.Width = points, 1
		return []layer{line, marks(draw.CircleGlyph{}, 1.7)}
	case Dashed:
		line.Dashes = []vg.Length{5, 2.5}
	case dotted:
		line.Width, line.Dashes = 1.1, []vg.Length{1.5, 2.5}
	case Hairline:
		line.Width = 0.6
	}
	if s.Style == Linked || len(points) == 1 {
		return []layer{line, dots}
	}
	return []layer{line}
}

// bands shades what lies between Low and High, wherever both can be drawn.
func (s Series) bands(x, y scale, hair float64) (all []plot.Plotter) {
	xs := slices.Clone(s.X[:min(len(s.X), len(s.Low), len(s.High))])
	for i := range xs {
		if !drawable(s.Low[i]) || !drawable(s.High[i]) {
			xs[i] = math.NaN()
		}
	}
	highs := stretches(x, y, xs, s.High)
	for i, low := range stretches(x, y, xs, s.Low) {
		high := thin(highs[i], hair)
		slices.Reverse(high)
		all = append(all, &plotter.Polygon{XYs: []plotter.XYs{slices.Concat(thin(low, hair), high)}, Color: s.Color.tint(), LineStyle: noLine})
	}
	return all
}

// A strokeGlyph is a level line.
type strokeGlyph struct{}

func (strokeGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	c.StrokeLine2(draw.LineStyle{Color: style.Color, Width: 1.8}, at.X-style.Radius, at.Y, at.X+style.Radius, at.Y)
}

// A boldGlyph has thicker strokes than gonum's, which are too faint to show a colour.
type boldGlyph struct{ draw.GlyphDrawer }

func (g boldGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	g.GlyphDrawer.DrawGlyph(&draw.Canvas{Canvas: boldCanvas{c.Canvas}, Rectangle: c.Rectangle}, style, at)
}

type boldCanvas struct{ vg.Canvas }

func (c boldCanvas) SetLineWidth(vg.Length) { c.Canvas.SetLineWidth(1.2) }

// thin drops the points of a line that the eye would not miss. Of those within
// a hair's breadth of each other across, it keeps the ends and the extremes.
func thin(points plotter.XYs, hair float64) (kept plotter.XYs) {
	byHeight := func(a, b plotter.XY) int { return cmp.Compare(a.Y, b.Y) }
	for len(points) > 0 {
		n := 1
		for n < len(points) && math.Abs(points[n].X-points[0].X) < hair {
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
