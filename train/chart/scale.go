package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
)

// drawable excludes NaN, and numbers so large that their differences overflow.
func drawable(v float64) bool { return math.Abs(v) < 1e300 }

// A scale is an axis fitted to its data.
type scale struct {
	log       bool
	low, high float64 // the ends, as logarithms if log is set
	hasZero   bool    // a log scale has a place for zero
	zero      float64 // that place, in the units of low
	least     float64 // no tick but zero lies below this
}

func newScale(a Axis, values []float64) scale {
	for _, rule := range a.Rules {
		values = append(values, rule.At)
	}
	values = slices.DeleteFunc(values, func(v float64) bool {
		return !drawable(v) || a.Min != 0 && v < a.Min || a.Max != 0 && v > a.Max
	})
	for _, end := range []float64{a.Min, a.Max} {
		if end != 0 && drawable(end) {
			values = append(values, end)
		}
	}
	if len(values) == 0 {
		values = []float64{0, 1}
	}
	s := scale{low: slices.Min(values), high: slices.Max(values)}
	if s.log = a.Log && s.low >= 0 && s.high > 0; s.log {
		s.hasZero = s.low == 0
		least := slices.Min(slices.DeleteFunc(values, func(v float64) bool { return v == 0 }))
		s.low, s.high = log10(least), log10(s.high)
	}
	if size := math.Abs(s.high); !s.hasZero && s.high-s.low <= 1e-9*size+1e-300 || s.log && !s.hasZero && s.high-s.low < 1e-9 {
		room := 0.5
		if !s.log && size > 1e-290 {
			room *= size
		}
		s.low, s.high = s.low-room, s.high+room
	}
	s.least, s.zero = math.Inf(-1), s.low-1e3
	if s.hasZero {
		s.least, s.zero = s.low, s.low-max(0.3, 0.08*(s.high-s.low))
		s.low = s.zero
	}
	margin := 0.03 * (s.high - s.low)
	s.low, s.high = s.low-margin, s.high+margin
	return s
}

// log10 is also right for subnormal numbers, and gives zero no special place.
func log10(v float64) float64 { return math.Log2(v) * (math.Ln2 / math.Ln10) }

// share returns how far along the axis v lies: 0 at one end and 1 at the other.
func (s scale) share(v float64) vg.Length {
	if s.log && v > 0 {
		v = log10(v)
	} else if s.log {
		v = s.zero
	}
	return vg.Length(max(-1e4, min((v-s.low)/(s.high-s.low), 1e4)))
}

// A tick is a marked value. A minor one has no label.
type tick struct {
	share           vg.Length
	label, exponent string
}

func (t tick) width() vg.Length { return tickPen.width(t.label) + exponentPen.width(t.exponent) }

func (t tick) write(c vg.Canvas, x, y vg.Length) {
	tickPen.write(c, x, y, t.label)
	exponentPen.write(c, x+tickPen.width(t.label), y+4, t.exponent)
}

// ticks returns round values, of which at most about n have labels.
func (s scale) ticks(n float64) (ticks []tick) {
	add := func(v float64, t tick) {
		if t.share = s.share(v); t.share >= 0 && t.share <= 1 && (!s.log || v > 0 && log10(v) >= s.least-1e-9) {
			ticks = append(ticks, t)
		}
	}
	low, high := max(s.low, s.least), s.high
	if s.hasZero {
		ticks = append(ticks, tick{share: s.share(0), label: "0"})
	}
	if s.log && (high-low >= 0.9 || s.hasZero && low == 0) {
		decades(low, high, n, add)
		return ticks
	}
	if s.log {
		low, high = math.Pow(10, low), math.Pow(10, high)
		n *= (s.high - max(s.low, s.least)) / (s.high - s.low) * math.Sqrt(low/high)
	}
	step := roundUp((high - low) / max(n, 2.5))
	for k, i := math.Ceil(low/step), 0; i < 100 && k*step <= high; k, i = k+1, i+1 {
		v := k*step + 0 // not −0
		add(v, label(v, max(-low, high) < 1e6 && step >= 1e-5 || v == 0))
	}
	return ticks
}

// decades calls add for the ticks between two logarithms.
func decades(low, high, n float64, add func(float64, tick)) {
	span := high - low
	stride := max(1, int(roundUp(span/n)))
	plain := low > -4 && high < 4
	for e := int(math.Floor(low)); e <= int(high)+1; e++ {
		for digit := 1; digit <= 9; digit++ {
			v := float64(digit) * math.Pow10(e)
			switch {
			case digit == 1 && e%stride == 0, (digit == 2 || digit == 5) && 4*span <= n, digit == 3 && span < 2 && 4*span > n:
				add(v, label(v, plain || e == 0 || e == 1))
			case digit == 1 && stride <= 5, 1.3*span <= n:
				add(v, tick{})
			}
		}
	}
}

// roundUp returns the least of 1, 2 or 5 times a power of ten that reaches v.
func roundUp(v float64) float64 {
	unit := math.Pow(10, math.Floor(log10(v)))
	for _, digit := range []float64{1, 2, 5} {
		if digit*unit >= v {
			return digit * unit
		}
	}
	return 10 * unit
}

// label writes a round number plainly or with a power of ten.
func label(v float64, plain bool) tick {
	minus := strings.NewReplacer("-", "−").Replace
	rounded := strconv.FormatFloat(v, 'e', 12, 64)
	if plain {
		v, _ = strconv.ParseFloat(rounded, 64)
		return tick{label: minus(strconv.FormatFloat(v, 'f', -1, 64))}
	}
	digits, power, _ := strings.Cut(rounded, "e")
	digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + "×10"
	if digits == "1×10" {
		digits = "10"
	}
	exponent, _ := strconv.Atoi(power)
	return tick{label: minus(digits), exponent: minus(strconv.Itoa(exponent))}
}
