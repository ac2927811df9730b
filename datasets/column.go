package datasets

import (
	"errors"
	"fmt"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/descent/descent/graph/basic"
)

// A Column describes one column of the data as its owner sees it: a number,
// or a category that becomes one indicator feature for each level.
//
// A column's value in a row is its number or the index of its level, and NaN
// if it is missing.
type Column struct {
	Name string `json:"name"`
	// Levels lists a category's values. It is nil for a numeric column.
	Levels []string `json:"levels,omitempty"`
	// Baseline says that the first level has no feature of its own,
	// because an intercept stands for it.
	Baseline bool `json:"baseline,omitempty"`
	// BlankIsLevel says that one or more of the levels stand for a cell that is
	// blank, NA or the like, which would otherwise be missing.
	BlankIsLevel bool `json:"blank_is_level,omitempty"`

	// Fill is the value that takes the place of a missing one, or of a level that
	// is not among Levels. If it is nil, such a row cannot be used.
	Fill *float64 `json:"fill,omitempty"`
	// Indicator gives a numeric column a second feature, which is 1 where Fill was used.
	Indicator bool `json:"indicator,omitempty"`

	// Decimal is the decimal mark of the training file, "." or ",", if it showed
	// one. It settles a number such as 1.250 where a new file does not.
	Decimal string `json:"decimal,omitempty"`
	// Unit is the percent or currency sign that the training file's numbers had.
	Unit string `json:"unit,omitempty"`
	// DashIsZero says that a lone dash is 0, as in accounts, and not missing.
	DashIsZero bool `json:"dash_is_zero,omitempty"`
}

// Features names the columns of X that c becomes.
func (c Column) Features() []string { return c.appendFeatures(nil) }

func (c *Column) appendFeatures(names []string) []string {
	switch {
	case c.Indicator:
		return append(names, c.Name, c.Name+"=missing")
	case len(c.Levels) == 0:
		return append(names, c.Name)
	}
	for _, level := range c.Levels[basic.OneIf(c.Baseline):] {
		names = append(names, c.Name+"="+level)
	}
	return names
}

// Encode writes the features for the value v at the start of the zeroed x.
// A missing value needs a Fill.
func (c *Column) Encode(x []float64, v float64) {
	if math.IsNaN(v) {
		v = *c.Fill
		if c.Indicator {
			x[1] = 1
		}
	}
	if len(c.Levels) == 0 {
		x[0] = v
		return
	}
	if feature := int(v) - basic.OneIf(c.Baseline); feature >= 0 {
		x[feature] = 1
	}
}

func (c Column) check() error {
	category := c.Levels != nil
	switch {
	case category && len(c.Levels) == 0:
		return errors.New("its list of levels is empty")
	case category && (c.Indicator || c.DashIsZero || c.Decimal != "" || c.Unit != ""):
		return errors.New("it has levels, and also what only numbers can have")
	case !category && (c.Baseline || c.BlankIsLevel):
		return errors.New("it has a baseline or a blank level, but no levels")
	case c.Decimal != "" && c.Decimal != "." && c.Decimal != ",":
		return fmt.Errorf("%q is not a decimal mark", c.Decimal)
	case c.Unit != "" && !isUnit(c.Unit):
		return fmt.Errorf("%q is not a percent or currency sign", c.Unit)
	case c.Fill == nil && c.Indicator:
		return errors.New("it has an indicator, but no fill")
	case c.Fill != nil && !basic.Finite(*c.Fill):
		return fmt.Errorf("its fill is %v", *c.Fill)
	case c.Fill != nil && category && !c.isLevel(*c.Fill):
		return fmt.Errorf("its fill, %v, is not the index of a level", *c.Fill)
	}
	return checkDistinct("level", c.Levels)
}

// isLevel reports whether v is the index of one of the levels.
func (c *Column) isLevel(v float64) bool {
	return v >= 0 && v < float64(len(c.Levels)) && v == math.Trunc(v)
}

func isUnit(sign string) bool {
	r, size := utf8.DecodeRuneInString(sign)
	return size == len(sign) && (r == '%' || unicode.Is(unicode.Sc, r))
}
