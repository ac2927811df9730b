package chart

import (
	"image/color"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A pdfCanvas mends two faults of gonum's.
type pdfCanvas struct{ vg.CanvasWriterTo }

// SetColor passes on a colour that is not premultiplied by its alpha, or a
// translucent one would come out grey.
func (c pdfCanvas) SetColor(ink color.Color) {
	c.CanvasWriterTo.SetColor(color.RGBA(color.NRGBAModel.Convert(ink).(color.NRGBA)))
}

// FillString draws text as shapes, since gonum garbles everything beyond ASCII.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, s string) {
	const em = 2048
	place := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: vg.Length(-p.Y)}.Scale(face.Font.Size / em))
	}
	var buffer sfnt.Buffer
	var path vg.Path
	var from vg.Point
	for _, r := range s {
		// A glyph that fails to load leaves a space.
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		for _, segment := range segments {
			to := place(segment.Args[0])
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpLineTo:
				path.Line(to)
			default: // TrueType's curves are quadratic, and PDF's cubic
				pull := to.Scale(2.0 / 3)
				to = place(segment.Args[1])
				path.CubeTo(from.Scale(1.0/3).Add(pull), to.Scale(1.0/3).Add(pull), to)
			}
			from = to
		}
		at.X += face.Width(string(r))
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
