package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/descent/descent/datasets/internal/label"
)

// These are the numbers of some built-in formats.
const (
	noFormat      = -1 // unlike General, it rounds to no fewer than 15 digits
	percentFormat = 9
	dateFormat    = 14
)

var (
	// literals matches the parts of a format that say nothing of the value: text,
	// padding, colours and locales, but not the [h] of a duration.
	literals = regexp.MustCompile(`(?i)"[^"]*"|[\\_*].|\[([^hms\]]|[^\]]{3})[^\]]*\]`)
	// meaningful matches what is left of a date, a time or a code with leading zeros.
	meaningful = regexp.MustCompile(`(?i)[dmyhs]|^00+$`)
)

// simplifyFormats leaves only the formats that change what a number means: dates,
// times, leading zeros and percentages. The others would round it or add words to it.
func simplifyFormats(file *excelize.File) {
	if file.Styles.CellXfs == nil {
		return
	}
	custom := map[int]string{}
	if file.Styles.NumFmts != nil {
		for _, format := range file.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = literals.ReplaceAllString(format.FormatCode, "")
		}
	}
	for _, style := range file.Styles.CellXfs.Xf {
		if id := style.NumFmtID; id != nil {
			*id = simplified(*id, custom)
		}
	}
}

func simplified(id int, custom map[int]string) int {
	between := func(first, last int) bool { return first <= id && id <= last }
	switch code, isCustom := custom[id]; {
	case strings.Contains(code, "%"), !isCustom && between(9, 10):
		return percentFormat
	case meaningful.MatchString(code), !isCustom && (between(14, 22) || between(45, 47)):
		return id
	case !isCustom && (between(27, 36) || between(50, 58) || between(71, 81)):
		return dateFormat // these are Asian dates, which excelize would show as numbers
	}
	return noFormat
}

// cellText returns a cell as it is shown, but with all the digits that are stored.
func cellText(stored, shown string) string {
	x, err := strconv.ParseFloat(stored, 64)
	if err != nil || stored == shown {
		return stored
	}
	if strings.HasSuffix(shown, "%") {
		return percentage(x)
	}
	// A date shown as its year is a number too, but is not near the one stored.
	y, err := strconv.ParseFloat(shown, 64)
	if rounded := err == nil && y != x && math.Abs(y-x) <= max(0.5, 1e-14*math.Abs(x)); rounded || shown == "" {
		return label.Number(x)
	}
	return shown
}

// percentage spells x by moving its decimal point, since multiplying would round.
func percentage(x float64) string {
	digits, negative := strings.CutPrefix(strconv.FormatFloat(x, 'f', -1, 64), "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	fraction += "00"
	whole = strings.TrimLeft(whole+fraction[:1], "0") + fraction[1:2]
	if negative {
		whole = "-" + whole
	}
	return strings.TrimRight(whole+"."+strings.TrimRight(fraction[2:], "0"), ".") + "%"
}
