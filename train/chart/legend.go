package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const keyWidth = 18 // of the sample in a legend's entry, in points

// legend returns the first series of each name, in lines that fit in room.
func legend(panels []Panel, room vg.Length) (lines [][]Series) {
	seen := map[string]bool{"": true}
	used := room
	for _, panel := range panels {
		entries := slices.DeleteFunc(slices.Clone(panel.Series), func(s Series) bool { return len(s.X) == 0 })
		for _, rule := range slices.Concat(panel.X.drawableRules(), panel.Y.drawableRules()) {
			entries = append(entries, rule.series())
		}
		for _, entry := range entries {
			if seen[entry.Name] {
				continue
			}
			seen[entry.Name] = true
			entry.Name = fit(labelText, entry.Name, room-entryWidth(""))
			if used += gutter + entryWidth(entry.Name); used > room {
				lines, used = append(lines, nil), entryWidth(entry.Name)
			}
			lines[len(lines)-1] = append(lines[len(lines)-1], entry)
		}
	}
	return lines
}

func entryWidth(name string) vg.Length { return keyWidth + labelText.Width(" "+name) }

// drawLegend draws one line of entries along the top of c. Each is a
// [plot.Legend] of its own, since that can only stack them.
func drawLegend(c draw.Canvas, entries []Series) {
	l := plot.Legend{TextStyle: aligned(labelText, text.XLeft, -0.05), ThumbnailWidth: keyWidth, Top: true, Left: true, YPosition: draw.PosBottom}
	for _, entry := range entries {
		var key []plot.Thumbnailer
		for _, layer := range entry.layers(nil, 0) {
			key = append(key, layer)
		}
		single := l
		single.Add(entry.Name, key...)
		single.Draw(c)
		l.XOffs += entryWidth(entry.Name) + gutter
	}
}
