// Package label spells, orders and matches the levels of a category.
package label

import (
	"math"
	"strconv"
)

// Number spells v as a level: with every digit, and no exponent unless v is
// very large or very small.
func Number(v float64) string {
	return string(AppendNumber(nil, v+0)) // adding 0 turns -0 into 0
}

// AppendNumber appends the shortest text that reads back as v.
func AppendNumber(dst []byte, v float64) []byte {
	if size := math.Abs(v); size != 0 && (size < 1e-5 || size >= 1e21) {
		return strconv.AppendFloat(dst, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}

// An Index finds labels among levels.
type Index map[string]int

// NewIndex returns the index of levels.
func NewIndex(levels []string) Index {
	index := make(Index, len(levels))
	for i, level := range levels {
		index[byValue(level)] = i
	}
	// Exact spellings win, for levels such as "01" and "1".
	for i, level := range levels {
		index[level] = i
	}
	return index
}

// Find returns the position of the level that is spelled as label or, failing
// that, is the same number.
func (x Index) Find(label string) (i int, ok bool) {
	if i, ok = x[label]; !ok {
		i, ok = x[byValue(label)]
	}
	return i, ok
}

func byValue(label string) string {
	// Past 2⁵³, different whole numbers would share a float64.
	if v, err := strconv.ParseFloat(label, 64); err == nil && math.Abs(v) < 1<<53 {
		return Number(v)
	}
	return label
}
