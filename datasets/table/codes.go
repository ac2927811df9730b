package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/datasets/internal/label"
)

// hasLeadingZero reports whether text starts with a 0 and another digit. It takes one
// comparison, since a branch on the first byte alone would often be mispredicted.
func hasLeadingZero(text []byte) bool { return binary.BigEndian.Uint16(text)-('0'<<8|'0') <= 9 }

// holdsCodes reports whether c is whole numbers that leading zeros pad to one
// width, as postcodes are.
func (g *grid) holdsCodes(c *column) bool {
	limit := math.Pow10(c.paddedWidth)
	return c.paddedWidth > 0 && len(c.clues.of(markClue)) == 0 &&
		!g.hasNumber(c, func(x float64) bool { return x < 0 || x >= limit || isFraction(x) })
}

// codesAreLevels decides whether the codes in c make a category, and notes the
// decision. They do if they are as few as its words would have to be, unless the
// user has named c as a feature.
func (g *grid) codesAreLevels(c *column, named bool, report *draft) bool {
	codes := g.distinctNumbers(c, manyLevels+1)
	example := quote(c.spell(slices.Min(codes)))
	if named || len(codes) == 1 || !fewEnough(len(codes), c.numbers) {
		c.remarkf("Used %s as plain numbers, though it looks like codes, such as %s: if it is, put it in Options.Categorical or Options.Drop.", quote(c.name), example)
		return false
	}
	report.notes.Add("Read %s as a category, since it has leading zeros, as in %s: if it is a quantity, name it in Options.Features.", quote(c.name), example)
	return true
}

// spell returns the level that a number in c stands for.
func (c *column) spell(x float64) string {
	if c.hasCodes {
		return fmt.Sprintf("%0*.0f", c.paddedWidth, x)
	}
	return label.Number(x)
}
