package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Distances, in points.
const (
	margin     = 14
	gutter     = 16 // between panels, and between entries of the legend
	lineHeight = 17
	keyWidth   = 22 // of the sample in a legend's entry
	leastPanel = 200
)

// A page is a figure laid out: from the top, titles, legend and rows of panels.
type page struct {
	title, subtitle []string
	legend          [][]Series
	panels          []Panel
	columns         int
	panel           vg.Point // the size of each
	width, height   vg.Length
}

func newPage(f Figure) page {
	p := page{panels: f.Panels, width: 680}
	if f.Width > 0 {
		p.width = vg.Length(max(240, min(f.Width, 2400)))
	}
	room := p.width - 2*margin
	p.title, p.subtitle = titlePen.wrap(f.Title, room), subtitlePen.wrap(f.Subtitle, room)
	p.legend = legend(f.Panels, room)

	rows := ceilDiv(len(f.Panels), int((room+gutter)/(leastPanel+gutter)))
	p.columns = max(1, ceilDiv(len(f.Panels), max(1, rows)))
	p.panel.X = (room+gutter)/vg.Length(p.columns) - gutter
	p.panel.Y = min(0.9*p.panel.X, 200+0.18*p.panel.X)
	lines := len(p.title) + len(p.subtitle) + len(p.legend)
	p.height = vg.Length(int(2*margin + vg.Length(lines)*lineHeight + vg.Length(rows)*(p.panel.Y+gutter/2)))
	return p
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// legend returns the first series of each name, in lines that fit in room.
func legend(panels []Panel, room vg.Length) (lines [][]Series) {
	seen := map[string]bool{"": true}
	used := room
	for _, panel := range panels {
		entries := slices.DeleteFunc(slices.Clone(panel.Series), func(s Series) bool { return len(s.X) == 0 })
		for _, rule := range slices.Concat(panel.X.Rules, panel.Y.Rules) {
			if drawable(rule.At) {
				entries = append(entries, rule.series())
			}
		}
		for _, entry := range entries {
			if seen[entry.Name] {
				continue
			}
			seen[entry.Name] = true
			entry.Name = labelPen.fit(entry.Name, room-keyWidth)
			if used += gutter + entryWidth(entry); used > room {
				lines, used = append(lines, nil), entryWidth(entry)
			}
			lines[len(lines)-1] = append(lines[len(lines)-1], entry)
		}
	}
	return lines
}

func entryWidth(s Series) vg.Length { return keyWidth + labelPen.width(s.Name) }

func (p page) draw(canvas vg.CanvasSizer) {
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())

	y := p.height - margin + 5
	for _, line := range p.title {
		y -= lineHeight
		titlePen.write(c, margin, y, line)
	}
	for _, line := range p.subtitle {
		y -= lineHeight
		subtitlePen.write(c, margin, y, line)
	}
	y -= 4
	for _, line := range p.legend {
		y -= lineHeight
		x := vg.Length(margin)
		for _, entry := range line {
			entry.drawKey(c, vg.Point{X: x, Y: y + 3.5}, keyWidth-5)
			labelPen.write(c, x+keyWidth, y, entry.Name)
			x += entryWidth(entry) + gutter
		}
	}
	y -= 4
	for i, panel := range p.panels {
		c.Min = vg.Point{
			X: margin + vg.Length(i%p.columns)*(p.panel.X+gutter),
			Y: y - vg.Length(i/p.columns+1)*(p.panel.Y+gutter/2),
		}
		c.Max = c.Min.Add(p.panel)
		panel.draw(c)
	}
}
