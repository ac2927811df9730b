package chart

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// ticksAcross returns ticks whose labels fit side by side in width.
func (s scale) ticksAcross(width vg.Length) plot.ConstantTicks {
	pitch := width / 12
	for _, t := range s.ticks(float64(width / 30)) {
		pitch = max(pitch, tickText.Width(t.Label)+12)
	}
	ticks := s.ticks(float64(width / pitch))
	free := vg.Length(math.Inf(-1)) // where the last label ended
	for i, t := range ticks {
		centre, half := width*vg.Length((t.Value-s.low)/s.span()), tickText.Width(t.Label)/2
		if centre-half < free+2 {
			ticks[i].Label = ""
		} else if !t.IsMinor() {
			free = centre + half
		}
	}
	return ticks
}

// ticks returns round values, of which at most about n have labels. Gonum's
// own tickers take no account of the room, and write 1e-09.
func (s scale) ticks(n float64) (ticks plot.ConstantTicks) {
	add := func(v float64, label string) {
		if at := s.place(v); at >= max(s.low, s.least-1e-9) && at <= s.high {
			ticks = append(ticks, plot.Tick{Value: at, Label: label})
		}
	}
	if len(s.marks) > 0 {
		for _, v := range s.marks {
			add(v, label(v, true))
		}
		return ticks
	}
	low, high := max(s.low, s.least), s.high
	if s.hasZero {
		ticks = append(ticks, plot.Tick{Value: s.zero, Label: "0"})
	}
	if s.log && (high-low >= 0.9 || s.hasZero && low == 0) {
		decades(low, high, n, add)
		return ticks
	}
	if s.log {
		low, high = math.Pow(10, low), math.Pow(10, high)
		n *= (s.high - max(s.low, s.least)) / s.span() * math.Sqrt(low/high)
	}
	step := roundUp((high - low) / max(n, 2.5))
	for k, i := math.Ceil(low/step), 0; i < 100 && k*step <= high; k, i = k+1, i+1 {
		v := k*step + 0 // not −0
		add(v, label(v, max(-low, high) < 1e6 && step >= 1e-5 || v == 0))
	}
	return ticks
}

// decades calls add for the ticks between two logarithms.
func decades(low, high, n float64, add func(v float64, label string)) {
	span := high - low
	stride := max(1, int(roundUp(span/n)))
	inFull := low > -4 && high < 4
	for e := int(math.Floor(low)); e <= int(high)+1; e++ {
		for digit := 1; digit <= 9; digit++ {
			v := float64(digit) * math.Pow10(e)
			switch {
			case digit == 1 && e%stride == 0, (digit == 2 || digit == 5) && 4*span <= n, digit == 3 && span < 2 && 4*span > n:
				add(v, label(v, inFull || e == 0 || e == 1))
			case digit == 1 && stride <= 5, 1.3*span <= n:
				add(v, "")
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

// label writes a round number in full or with a power of ten.
func label(v float64, inFull bool) string {
	minus := strings.NewReplacer("-", "−").Replace
	rounded := strconv.FormatFloat(v, 'e', 12, 64)
	if inFull {
		v, _ = strconv.ParseFloat(rounded, 64)
		return minus(strconv.FormatFloat(v, 'f', -1, 64))
	}
	digits, power, _ := strings.Cut(rounded, "e")
	digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + "×10"
	if digits == "1×10" {
		digits = "10"
	}
	exponent, _ := strconv.Atoi(power)
	return minus(digits + "^" + strconv.Itoa(exponent))
}
