package chart

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/descent/descent/graph/basic"
)

// A labeller finds room for text in a panel whose axes are [spanning]. Its places
// are shares of the panel's sides.
type labeller struct {
	panel Panel
	side  vg.Length   // of the panel, roughly
	taken plotter.XYs // by the series, and by labels so far
}

func newLabeller(p Panel, small bool) *labeller {
	const pieces = 40 // of a line across the panel
	l := &labeller{panel: p, side: 450}
	if small {
		l.side = 160
	}
	taken := map[plotter.XY]bool{}
	for _, s := range p.Series {
		for i := range s.X {
			from, to := p.share(s.X[max(0, i-1)], s.Y[max(0, i-1)]), p.share(s.X[i], s.Y[i])
			n := min(math.Ceil(pieces*math.Hypot(to.X-from.X, to.Y-from.Y))+1, 10*pieces)
			for k := 0.0; k <= n; k++ {
				x, y := from.X+(to.X-from.X)*k/n, from.Y+(to.Y-from.Y)*k/n
				at := plotter.XY{X: math.Round(x*2*pieces) / (2 * pieces), Y: math.Round(y*2*pieces) / (2 * pieces)}
				if inside(at) && !taken[at] {
					taken[at], l.taken = true, append(l.taken, at)
				}
			}
		}
	}
	return l
}

// put adds a label to s at the clearest of some places, if any is clear.
func (l *labeller) put(s *Series, text string, places plotter.XYs) {
	const tries, ample = 150, 4 // more room than this, in the label's own size, is no better
	width, height := float64((noteText.Width(text)/2+3)/l.side), float64(7/l.side)
	var best plotter.XY
	most := 1.0
	for i := 0; i < len(places); i += basic.CeilDiv(len(places), tries) {
		at := places[i]
		room := min(ample, at.X/width, (1-at.X)/width, at.Y/height, (1-at.Y)/height)
		for _, other := range l.taken {
			room = min(room, max(math.Abs(at.X-other.X)/width, math.Abs(at.Y-other.Y)/height))
		}
		if room > most {
			best, most = at, room
		}
	}
	if most == 1 {
		return
	}
	s.Add(l.panel.at(best))
	s.Labels = append(s.Labels, text)
	for _, dx := range []float64{-width, 0, width} {
		l.taken = append(l.taken, plotter.XY{X: best.X + dx, Y: best.Y - height}, plotter.XY{X: best.X + dx, Y: best.Y + height})
	}
}

// steps numbers a few points of a trail, which shows its direction and its pace.
func (l *labeller) steps(trail Series, steps []int) Series {
	const directions, apart = 12, 0.04
	numbers := Series{Style: Text, Color: trail.Color}
	for _, step := range []int{1, 2, 3, 5, 10, 20, 50, 100, 200, 500} {
		i := slices.Index(steps, step)
		if i < 0 {
			continue
		}
		share := func(i int) plotter.XY { return l.panel.share(trail.X[i], trail.Y[i]) }
		at, end := share(i), share(len(steps)-1)
		if !inside(at) || math.Hypot(at.X-end.X, at.Y-end.Y) < apart {
			continue
		}
		text := strconv.Itoa(step)
		var around plotter.XYs
		for k := range directions {
			dy, dx := math.Sincos(2 * math.Pi * float64(k) / directions)
			around = append(around, plotter.XY{X: at.X + dx*float64((noteText.Width(text)/2+8)/l.side), Y: at.Y + dy*float64(12/l.side)})
		}
		l.put(&numbers, text, around)
	}
	return numbers
}

// share returns where a point lies in a panel whose axes are [spanning].
func (p Panel) share(x, y float64) plotter.XY {
	left, right := p.X.ends()
	bottom, top := p.Y.ends()
	return plotter.XY{X: (x - left) / (right - left), Y: (y - bottom) / (top - bottom)}
}

// at is the reverse of share.
func (p Panel) at(share plotter.XY) (x, y float64) {
	left, right := p.X.ends()
	bottom, top := p.Y.ends()
	return left + share.X*(right-left), bottom + share.Y*(top-bottom)
}

func inside(share plotter.XY) bool {
	return min(share.X, share.Y) >= 0 && max(share.X, share.Y) <= 1
}

// notes draws the labels of a series, each on a patch of its own.
func (s Series) notes(x, y scale) plot.Plotter {
	return plotterFunc(func(c draw.Canvas, plt *plot.Plot) {
		style := aligned(noteText, text.XCenter, text.YCenter)
		if s.Style == Cells {
			style = aligned(labelText, text.XCenter, text.YCenter)
		} else if s.Color != Grey { // too faint to read
			style.Color = s.Color.ink()
		}
		across, up := plt.Transforms(&c)
		for i := range min(len(s.X), len(s.Y), len(s.Labels)) {
			at := vg.Point{X: across(x.place(s.X[i])), Y: up(y.place(s.Y[i]))}
			if !drawable(s.X[i]) || !drawable(s.Y[i]) || !c.Contains(at) {
				continue
			}
			label := fit(style, s.Labels[i], c.Size().X)
			half := vg.Point{X: style.Width(label)/2 + 1, Y: 4.5}
			c.SetColor(color.White)
			if s.Style == Cells {
				half = vg.Point{X: (across(1)-across(0))/2 - 1, Y: (up(1)-up(0))/2 - 1}
				c.SetColor(s.Color.tint())
			}
			c.Fill(vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)}.Path())
			c.FillText(style, at, label)
		}
	})
}

type plotterFunc func(draw.Canvas, *plot.Plot)

func (f plotterFunc) Plot(c draw.Canvas, plt *plot.Plot) { f(c, plt) }
