package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	gridLine = draw.LineStyle{Color: color.Gray{0xe9}, Width: 0.6}
	axisLine = draw.LineStyle{Color: color.Gray{0x80}, Width: 0.6}
)

// A frame is the part of a panel that holds the data.
type frame struct {
	draw.Canvas
	x, y scale
}

func (f frame) place(x, y float64) vg.Point {
	return vg.Point{X: f.Min.X + f.x.share(x)*f.Size().X, Y: f.Min.Y + f.y.share(y)*f.Size().Y}
}

func (p Panel) draw(c draw.Canvas) {
	var xs, ys []float64
	for _, s := range p.Series {
		xs, ys = append(xs, s.X...), append(ys, slices.Concat(s.Y, s.Low, s.High)...)
	}
	f := frame{c, newScale(p.X, xs), newScale(p.Y, ys)}
	f.Min.Y += 34
	if p.Title != "" {
		f.Max.Y -= lineHeight
	}
	yTicks := f.y.ticks(float64(f.Size().Y / 24))
	f.Min.X += 23 + widest(yTicks)
	f.Max.X -= 4
	xTicks := f.x.ticks(float64(f.Size().X / 30))
	xTicks = f.x.ticks(float64(f.Size().X / max(widest(xTicks)+12, f.Size().X/12)))

	headingPen.write(c, f.Min.X, f.Max.Y+6, headingPen.fit(p.Title, f.Size().X))
	f.drawX(p.X.Label, xTicks)
	f.drawY(p.Y.Label, yTicks, c.Min.X)
	for _, rule := range p.X.Rules {
		if drawable(rule.At) {
			x := f.place(rule.At, 0).X
			rule.series().draw(f.Canvas, []vg.Point{{X: x, Y: f.Min.Y}, {X: x, Y: f.Max.Y}})
		}
	}
	for _, rule := range p.Y.Rules {
		if drawable(rule.At) {
			y := f.place(0, rule.At).Y
			rule.series().draw(f.Canvas, []vg.Point{{X: f.Min.X, Y: y}, {X: f.Max.X, Y: y}})
		}
	}
	for _, s := range p.Series {
		s.drawBand(f)
	}
	for _, s := range p.Series {
		for _, stretch := range f.stretches(s.X, s.Y) {
			s.draw(f.Canvas, stretch)
		}
	}
}

func widest(ticks []tick) (width vg.Length) {
	for _, t := range ticks {
		width = max(width, t.width())
	}
	return width
}

func (f frame) drawX(label string, ticks []tick) {
	free := vg.Length(0) // where the last label ended
	for _, t := range ticks {
		x, length := f.Min.X+t.share*f.Size().X, vg.Length(2)
		if t.label != "" {
			length = 4
			f.StrokeLine2(gridLine, x, f.Min.Y, x, f.Max.Y)
			if left := min(x-t.width()/2, f.Max.X+gutter-t.width()); left > free+2 {
				t.write(f, left, f.Min.Y-16)
				free = left + t.width()
			}
		}
		f.StrokeLine2(axisLine, x, f.Min.Y, x, f.Min.Y-length)
	}
	f.StrokeLine2(axisLine, f.Min.X, f.Min.Y, f.Max.X, f.Min.Y)
	label = labelPen.fit(label, f.Size().X)
	labelPen.write(f, f.Center().X-labelPen.width(label)/2, f.Min.Y-31, label)
}

func (f frame) drawY(label string, ticks []tick, left vg.Length) {
	for _, t := range ticks {
		y, length := f.Min.Y+t.share*f.Size().Y, vg.Length(2)
		if t.label != "" {
			length = 4
			f.StrokeLine2(gridLine, f.Min.X, y, f.Max.X, y)
			t.write(f, f.Min.X-7-t.width(), y-3.5)
		}
		f.StrokeLine2(axisLine, f.Min.X, y, f.Min.X-length, y)
	}
	f.StrokeLine2(axisLine, f.Min.X, f.Min.Y, f.Min.X, f.Max.Y)
	label = labelPen.fit(label, f.Size().Y+30)
	f.Push()
	defer f.Pop()
	f.Translate(vg.Point{X: left + 9, Y: f.Center().Y - labelPen.width(label)/2})
	f.Rotate(math.Pi / 2)
	labelPen.write(f, 0, 0, label)
}

// stretches places the points, and splits them where one cannot be drawn.
func (f frame) stretches(xs, ys []float64) (all [][]vg.Point) {
	broken := true
	for i := range min(len(xs), len(ys)) {
		if !drawable(xs[i]) || !drawable(ys[i]) {
			broken = true
			continue
		}
		if broken {
			all, broken = append(all, nil), false
		}
		all[len(all)-1] = append(all[len(all)-1], f.place(xs[i], ys[i]))
	}
	return all
}
