package chart

import (
	"image/color"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A pen writes one kind of text.
type pen struct {
	face func() font.Face
	size vg.Length
	ink  color.Gray
}

var (
	regular = loadFace(liberationsansregular.TTF, xfont.WeightNormal)
	bold    = loadFace(liberationsansbold.TTF, xfont.WeightBold)

	titlePen    = pen{bold, 15, color.Gray{0x1a}}
	subtitlePen = pen{regular, 11, color.Gray{0x58}}
	headingPen  = pen{bold, 11, color.Gray{0x30}}
	labelPen    = pen{regular, 11, color.Gray{0x30}}
	tickPen     = pen{regular, 10, color.Gray{0x50}}
	exponentPen = pen{regular, 7.5, color.Gray{0x50}}
)

func loadFace(ttf []byte, weight xfont.Weight) func() font.Face {
	return sync.OnceValue(func() font.Face {
		parsed, err := sfnt.Parse(ttf)
		if err != nil {
			panic(err) // the font is part of the program
		}
		return font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Weight: weight}, Face: parsed}
	})
}

func (p pen) sized() font.Face {
	face := p.face()
	face.Font.Size = p.size
	return face
}

func (p pen) width(s string) vg.Length {
	face := p.sized()
	return face.Width(s)
}

// write draws s from a point on its baseline.
func (p pen) write(c vg.Canvas, x, y vg.Length, s string) {
	if s != "" {
		c.SetColor(p.ink)
		c.FillString(p.sized(), vg.Point{X: x, Y: y}, s)
	}
}

// fit returns s as one printable line, cut short if it is wider than room.
func (p pen) fit(s string, room vg.Length) string {
	runes := []rune(s)
	runes = runes[:min(len(runes), 500)]
	for i, r := range runes {
		if !unicode.IsGraphic(r) { // XML forbids most of these
			runes[i] = ' '
		}
	}
	for s = string(runes); len(runes) > 0 && p.width(s) > room; s = string(runes) + "…" {
		runes = runes[:len(runes)-1]
	}
	return s
}

// wrap breaks s into lines that fit in room.
func (p pen) wrap(s string, room vg.Length) (lines []string) {
	for word := range strings.FieldsSeq(s) {
		word = p.fit(word, room)
		if last := len(lines) - 1; last >= 0 && p.width(lines[last]+" "+word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// An outliner draws text as shapes. The PDF canvas needs that, because its own
// text garbles everything beyond ASCII.
type outliner struct{ vg.CanvasWriterTo }

func (c outliner) FillString(face font.Face, at vg.Point, s string) {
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
