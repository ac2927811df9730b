package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	gridLine = draw.LineStyle{Color: color.Gray{0xe9}, Width: 0.6}
	axisLine = draw.LineStyle{Color: color.Gray{0x80}, Width: 0.6}
	noLine   = draw.LineStyle{Color: color.Transparent}
)

// plot returns the panel as a plot that suits a tile of the given size.
func (p Panel) plot(size vg.Point) *plot.Plot {
	var xs, ys []float64
	for _, s := range p.Series {
		xs, ys = append(xs, s.X...), append(ys, slices.Concat(s.Y, s.Low, s.High)...)
	}
	x, y := newScale(p.X, xs), newScale(p.Y, ys)
	room := size.Sub(vg.Point{X: 55, Y: 34}) // roughly what the axes leave for the data

	plt := plot.New()
	plt.BackgroundColor = nil
	plt.Legend.TextStyle = labelText
	plt.Title.TextStyle, plt.Title.Padding = aligned(headingText, text.XLeft, text.YTop-0.1), 5
	if p.Title != "" {
		plt.Title.Text = fit(headingText, p.Title, room.X)
		room.Y -= lineHeight
	}
	setAxis(&plt.X, x, fit(labelText, p.X.Label, room.X), x.ticksAcross(room.X))
	setAxis(&plt.Y, y, fit(labelText, p.Y.Label, room.Y), y.ticks(float64(room.Y/24)))
	// Gonum would let the labels touch their ticks, and ride above them.
	plt.X.Tick.Label = aligned(tickText, text.XCenter, text.YTop-0.3)
	plt.Y.Tick.Label = aligned(tickText, text.XRight, text.YCenter-0.1)
	nameTicks(&plt.X, p.X.Names, room.X/vg.Length(max(1, len(p.X.Names))))
	nameTicks(&plt.Y, p.Y.Names, longestName)

	if !p.NoGrid {
		plt.Add(&plotter.Grid{Vertical: gridLine, Horizontal: gridLine})
	}
	for _, data := range p.plotters(x, y, 1.5*x.span()/room.X.Points()) {
		plt.Add(clipped{data})
	}
	return plt
}

// clipped hides a plotter's extent, to which gonum would stretch and pad the axes.
type clipped struct{ plot.Plotter }

// drawPlot draws plt with its title flush with the data, not centred on the tile.
func drawPlot(tile draw.Canvas, plt *plot.Plot) {
	shift := plt.DataCanvas(tile).Min.X - tile.Center().X
	plt.Title.TextStyle.XAlign = text.XAlignment(shift / max(1, headingText.Width(plt.Title.Text)))
	plt.Draw(tile)
}

func setAxis(a *plot.Axis, s scale, label string, ticks plot.Ticker) {
	a.Min, a.Max, a.LineStyle, a.Padding = s.low, s.high, axisLine, 0
	a.Label.Text, a.Label.TextStyle, a.Label.Padding = label, aligned(labelText, text.XCenter, text.YBottom), 4
	a.Tick.Marker, a.Tick.LineStyle, a.Tick.Length = ticks, axisLine, 4
}

// longestName is the room for a category's name, in points.
const longestName = 70

// nameTicks marks an axis with any names. They stand upright if wider than room.
func nameTicks(a *plot.Axis, names []string, room vg.Length) {
	var ticks plot.ConstantTicks
	for i, name := range names {
		a.Tick.Label.Handler = plain // a caret is no power here
		name = abridge(a.Tick.Label, name, max(room, longestName)-4)
		if a.Tick.Label.Width(name) > room-4 {
			a.Tick.Label = aligned(a.Tick.Label, text.XRight, text.YCenter)
			a.Tick.Label.Rotation = math.Pi / 2
		}
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: cmp.Or(name, " ")})
		a.Tick.Marker = ticks
	}
}

// plotters returns rules, then bands, then series, so that the later cover the earlier.
func (p Panel) plotters(x, y scale, hair float64) (all []plot.Plotter) {
	add := func(s Series, points plotter.XYs) {
		for _, layer := range s.layers(points, hair) {
			all = append(all, layer)
		}
	}
	for _, rule := range p.X.drawableRules() {
		add(rule.series(), plotter.XYs{{X: x.place(rule.At), Y: y.low}, {X: x.place(rule.At), Y: y.high}})
	}
	for _, rule := range p.Y.drawableRules() {
		add(rule.series(), plotter.XYs{{X: x.low, Y: y.place(rule.At)}, {X: x.high, Y: y.place(rule.At)}})
	}
	for _, s := range p.Series {
		if s.Style != Whiskers {
			all = append(all, s.bands(x, y, hair)...)
		}
	}
	for _, s := range p.Series {
		switch s.Style {
		case Text, Cells:
			all = append(all, s.notes(x, y))
			continue
		case Whiskers:
			for i := range min(len(s.X), len(s.Low), len(s.High)) {
				for _, bar := range stretches(x, y, []float64{s.X[i], s.X[i]}, []float64{s.Low[i], s.High[i]}) {
					add(Series{Color: s.Color}, bar)
				}
			}
		}
		for _, stretch := range stretches(x, y, s.X, s.Y) {
			add(s, stretch)
		}
	}
	return all
}

func (a Axis) drawableRules() []Rule {
	return slices.DeleteFunc(slices.Clone(a.Rules), func(r Rule) bool { return !drawable(r.At) })
}

// stretches places the points, and splits them where one cannot be drawn.
func stretches(x, y scale, xs, ys []float64) (all []plotter.XYs) {
	broken := true
	for i := range min(len(xs), len(ys)) {
		if !drawable(xs[i]) || !drawable(ys[i]) {
			broken = true
			continue
		}
		if broken {
			all, broken = append(all, nil), false
		}
		all[len(all)-1] = append(all[len(all)-1], plotter.XY{X: x.place(xs[i]), Y: y.place(ys[i])})
	}
	return all
}
