package study

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// functions are what the templates may call.
var functions = map[string]any{
	"num":     func(v float64) string { return digits(3, v) },
	"digits":  digits,
	"count":   count,
	"percent": percent,
	"ratio":   func(a, b any) float64 { return float(a) / float(b) },
	"minus":   func(a, b any) float64 { return float(a) - float(b) },
	"abs":     math.Abs,
	"listing": newListing,
	"list":    func(items ...any) []any { return items },
}

// float accepts any kind of number.
func float(v any) float64 { return reflect.ValueOf(v).Convert(reflect.TypeFor[float64]()).Float() }

// digits writes v to n significant digits, with a power of ten if it is very
// large or very small.
func digits(n int, v float64) string {
	switch {
	case math.IsNaN(v):
		return "–"
	case math.IsInf(v, 0):
		return "∞"
	case v == 0:
		return "0"
	case v < 0:
		return "−" + digits(n, -v)
	}
	rounded := strconv.FormatFloat(v, 'e', n-1, 64)
	mantissa, power, _ := strings.Cut(rounded, "e")
	exponent, _ := strconv.Atoi(power)
	if exponent < -4 || exponent > 6 {
		raised := strings.NewReplacer(strings.Split("-⁻0⁰1¹2²3³4⁴5⁵6⁶7⁷8⁸9⁹", "")...)
		return mantissa + "×10" + raised.Replace(strconv.Itoa(exponent))
	}
	v, _ = strconv.ParseFloat(rounded, 64)
	return message.NewPrinter(language.English).Sprintf("%.*f", max(0, n-1-exponent), v)
}

// count writes a whole number in full, unless it is astronomical.
func count(n any) string {
	if v := float(n); !(math.Abs(v) < 1e7) {
		return digits(2, v)
	}
	return strings.Replace(message.NewPrinter(language.English).Sprintf("%.0f", float(n)), "-", "−", 1)
}

// percent writes a share to two digits, or to as many as tell it from 100%.
func percent(share float64) string {
	n := 2
	for n < 5 && digits(n, share) == digits(n, 1) {
		n++
	}
	return digits(n, 100*share) + "%"
}
