// Package chart draws losses, fits, paths, sweeps and gradient checks, and any other
// [Figure] that can be described as series on axes, as PNG, SVG or PDF.
//
// Any numbers can be drawn. A NaN or an infinity leaves a gap, and text is
// never read as markup.
package chart

import "image/color"

// A Figure is panels side by side, below one title and one legend.
type Figure struct {
	Title, Subtitle string
	Panels          []Panel
	// Width is in points, from 240 to 2400. The default is 680. Panels that do
	// not fit in a row go on to the next.
	Width float64
	// Square makes each panel about as tall as it is wide.
	Square bool
}

// A Panel is series on one pair of axes. Later series cover earlier ones.
type Panel struct {
	Title  string
	X, Y   Axis
	Series []Series
	NoGrid bool
}

// An Axis says how numbers become places.
type Axis struct {
	Label string
	// Log asks for a logarithmic scale. Zero then gets a place of its own below
	// the other numbers, and a negative number makes the scale linear after all.
	Log bool
	// Min and Max are the ends of the axis. An end that is zero follows the data.
	Min, Max float64
	// Ticks, if set, are the values to mark, in place of round ones.
	Ticks []float64
	// Names, if set, makes an axis of categories, at 0, 1, 2 and so on.
	Names []string
	// Rules are lines across the panel, at values on this axis.
	Rules []Rule
}

// A Rule is a reference line, such as a limit.
type Rule struct {
	Name  string
	At    float64
	Color Color
}

// A Series is points drawn in one way.
type Series struct {
	// Name appears once in the legend, however many series share it.
	Name  string
	Style Style
	Color Color
	X, Y  []float64
	// Low and High, if set, bound a band of spread around Y.
	Low, High []float64
	// Labels are what the styles [Text] and [Cells] write at the points.
	Labels []string
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// A Style is a way to draw points.
type Style int

// The styles.
const (
	Line     Style = iota // joined by a solid line
	Dashed                // joined by a dashed line
	Linked                // dots joined by a solid line
	Dots                  // filled circles
	Rings                 // hollow circles
	Crosses               // diagonal crosses
	Hairline              // joined by a thin line, for background
	Trail                 // small dots joined by a thin line, which may turn back on itself
	Outline               // joined by a thin line, which may turn back on itself
	Cloud                 // small translucent dots, which show where thousands crowd
	Discs                 // large filled circles
	Whiskers              // level strokes, each with a bar from Low to High
	Text                  // the series' labels
	Cells                 // the labels, each in a tinted square of side 1
)

// A Color is one of Okabe and Ito's palette, whose colours stay distinct under
// the common kinds of colour blindness. Larger values go round it again.
type Color uint

// The colours.
const (
	Blue Color = iota
	Orange
	Green
	Purple
	Sky
	Red
	Black
	Grey
)

var palette = [...]color.NRGBA{
	Blue:   {0x00, 0x72, 0xb2, 0xff},
	Orange: {0xe6, 0x9f, 0x00, 0xff},
	Green:  {0x00, 0x9e, 0x73, 0xff},
	Purple: {0xcc, 0x79, 0xa7, 0xff},
	Sky:    {0x56, 0xb4, 0xe9, 0xff},
	Red:    {0xd5, 0x5e, 0x00, 0xff},
	Black:  {0x22, 0x22, 0x22, 0xff},
	Grey:   {0xa8, 0xa8, 0xa8, 0xff},
}

func (c Color) ink() color.NRGBA { return palette[c%Color(len(palette))] }

// tint is the colour as a translucent wash.
func (c Color) tint() color.NRGBA {
	wash := c.ink()
	wash.A = 0x30
	return wash
}
