package chart

import (
	"image/color"
	"strings"
	"unicode"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// plain has its own fonts, since any package may change gonum's default ones.
var plain = text.Plain{Fonts: font.NewCache(liberation.Collection())}

var (
	titleText    = sans(15, xfont.WeightBold, 0x1a)
	subtitleText = sans(11, xfont.WeightNormal, 0x58)
	headingText  = sans(11, xfont.WeightBold, 0x30)
	labelText    = sans(11, xfont.WeightNormal, 0x30)
	noteText     = withPowers(sans(9, xfont.WeightNormal, 0x68))
	tickText     = withPowers(sans(10, xfont.WeightNormal, 0x50))
)

func sans(size vg.Length, weight xfont.Weight, grey uint8) text.Style {
	return text.Style{
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Weight: weight, Size: size},
		Color:   color.Gray{grey},
		Handler: plain,
	}
}

func aligned(style text.Style, x text.XAlignment, y text.YAlignment) text.Style {
	style.XAlign, style.YAlign = x, y
	return style
}

func withPowers(style text.Style) text.Style {
	style.Handler = powers{plain}
	return style
}

// powers is a [text.Handler] that raises what follows a caret, as in 10^−9.
// The font lacks some of Unicode's superscripts.
type powers struct{ text.Plain }

const exponentScale, exponentRise = 0.75, 0.42 // as shares of the font's size

func (h powers) Box(s string, f font.Font) (width, height, depth vg.Length) {
	base, exponent, _ := strings.Cut(s, "^")
	extra, _, _ := h.Plain.Box(exponent, f)
	width, height, depth = h.Plain.Box(base, f)
	return width + exponentScale*extra, height, depth
}

func (h powers) Draw(c vg.Canvas, s string, style text.Style, at vg.Point) {
	base, exponent, _ := strings.Cut(s, "^")
	at.X += vg.Length(style.XAlign) * style.Width(s)
	at.Y += vg.Length(style.YAlign) * style.Height(s)
	style = aligned(style, text.XLeft, text.YBottom)
	h.Plain.Draw(c, base, style, at)
	at = at.Add(vg.Point{X: style.Width(base), Y: exponentRise * style.Font.Size})
	style.Font.Size *= exponentScale
	h.Plain.Draw(c, exponent, style, at)
}

// fit returns s as one printable line, cut short if it is wider than room.
func fit(style text.Style, s string, room vg.Length) string {
	runes := []rune(s)
	runes = runes[:min(len(runes), 500)]
	for i, r := range runes {
		if !unicode.IsGraphic(r) { // XML forbids most of these
			runes[i] = ' '
		}
	}
	for s = string(runes); len(runes) > 0 && style.Width(s) > room; s = string(runes) + "…" {
		runes = runes[:len(runes)-1]
	}
	return s
}

// abridge is like [fit], but keeps the last few letters, in which names often differ.
func abridge(style text.Style, s string, room vg.Length) string {
	const kept = 4
	runes := []rune(s)
	if line := fit(style, s, room); len(runes) <= kept || !strings.HasSuffix(line, "…") {
		return line
	}
	end := fit(style, string(runes[len(runes)-kept:]), room)
	return fit(style, s, room-style.Width(end)) + end
}

// wrap breaks s into lines that fit in room.
func wrap(style text.Style, s string, room vg.Length) (lines []string) {
	for word := range strings.FieldsSeq(s) {
		word = fit(style, word, room)
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
