package chart

import (
	"slices"
	"strings"
	"unicode"
)

// MissingGlyphs returns the characters of the figure's text that a file of the given
// name would not show, because the built-in font lacks them, as it does Chinese and
// Japanese. An SVG file has none, since it is drawn in its reader's fonts.
func (f Figure) MissingGlyphs(name string) (missing []rune) {
	if extension(name) == ".svg" {
		return nil
	}
	face := plain.Fonts.Lookup(labelText.Font, labelText.Font.Size).Face
	for _, r := range strings.Join(f.texts(), "") {
		glyph, _ := face.GlyphIndex(nil, r) // it is 0 after an error too
		if glyph == 0 && unicode.IsGraphic(r) && !unicode.IsSpace(r) && !slices.Contains(missing, r) {
			missing = append(missing, r)
		}
	}
	return missing
}

func (f Figure) texts() []string {
	texts := []string{f.Title, f.Subtitle}
	for _, panel := range f.Panels {
		texts = append(texts, panel.Title)
		for _, axis := range []Axis{panel.X, panel.Y} {
			texts = append(append(texts, axis.Label), axis.Names...)
			for _, rule := range axis.Rules {
				texts = append(texts, rule.Name)
			}
		}
		for _, series := range panel.Series {
			texts = append(append(texts, series.Name), series.Labels...)
		}
	}
	return texts
}
