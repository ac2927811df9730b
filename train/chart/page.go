package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/descent/descent/graph/basic"
)

// Distances, in points.
const (
	margin     = 14
	gutter     = 16 // between panels, and between entries of the legend
	lineHeight = 17
	leastPanel = 200
)

// A page is a figure laid out: from the top, titles, legend and rows of plots.
type page struct {
	title, subtitle []string
	legend          [][]Series
	plots           [][]*plot.Plot // the last row may end in nils
	tiles           draw.Tiles
	width, height   vg.Length
}

func newPage(f Figure) page {
	p := page{width: 680}
	if f.Width > 0 {
		p.width = vg.Length(max(240, min(f.Width, 2400)))
	}
	room := p.width - 2*margin
	p.title, p.subtitle = wrap(titleText, f.Title, room), wrap(subtitleText, f.Subtitle, room)
	p.legend = legend(f.Panels, room)

	rows := basic.CeilDiv(len(f.Panels), int((room+gutter)/(leastPanel+gutter)))
	columns := max(1, basic.CeilDiv(len(f.Panels), max(1, rows)))
	p.tiles = draw.Tiles{Rows: rows, Cols: columns, PadX: gutter, PadY: gutter / 2, PadTop: 4}
	tile := vg.Point{X: (room+gutter)/vg.Length(columns) - gutter}
	tile.Y = min(0.9*tile.X, 200+0.18*tile.X)
	if f.Square {
		tile.Y = tile.X
	}
	plots := make([]*plot.Plot, rows*columns)
	for i, panel := range f.Panels {
		plots[i] = panel.plot(tile)
	}
	p.plots = slices.Collect(slices.Chunk(plots, columns))

	lines := len(p.title) + len(p.subtitle) + len(p.legend)
	p.height = vg.Length(int(2*margin + vg.Length(lines)*lineHeight + vg.Length(rows)*(tile.Y+p.tiles.PadY)))
	return p
}

func (p page) draw(canvas vg.CanvasSizer) {
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin-4, 4-margin) // text brings some space of its own

	write := func(style text.Style, lines []string) {
		for _, line := range lines {
			c.Max.Y -= lineHeight
			c.FillText(style, vg.Point{X: c.Min.X, Y: c.Max.Y}, line)
		}
	}
	write(titleText, p.title)
	write(subtitleText, p.subtitle)
	c.Max.Y -= 10
	for _, line := range p.legend {
		drawLegend(c, line)
		c.Max.Y -= lineHeight
	}
	for i, row := range plot.Align(p.plots, p.tiles, c) {
		for j, tile := range row {
			if plt := p.plots[i][j]; plt != nil {
				drawPlot(tile, plt)
			}
		}
	}
}
