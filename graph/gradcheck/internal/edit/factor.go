package edit

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Constant is a number that has a name in the formulas, such as N or sqrt(3).
type Constant struct {
	Phrase
	Value float64
}

// A Factor is a number written for people: size, times some constants and over others.
type Factor struct {
	size     float64
	up, down []Constant
}

// NameFactor returns the simplest way to write c with at most two of the constants.
func NameFactor(c float64, constants []Constant) Factor {
	best := Factor{size: rounded(c)}
	try := func(f Factor) {
		for _, k := range f.up {
			f.size /= k.Value
		}
		for _, k := range f.down {
			f.size *= k.Value
		}
		f.size = rounded(f.size)
		if f.cost() < best.cost() {
			best = f
		}
	}
	for i, a := range constants {
		try(Factor{c, []Constant{a}, nil})
		try(Factor{c, nil, []Constant{a}})
		for _, b := range constants[i:] {
			try(Factor{c, []Constant{a, b}, nil})
			try(Factor{c, nil, []Constant{a, b}})
			try(Factor{c, []Constant{a}, []Constant{b}})
			try(Factor{c, []Constant{b}, []Constant{a}})
		}
	}
	return best
}

// rounded returns the number of fewest digits that is near x, or whose inverse is.
func rounded(x float64) float64 {
	const closeness, allDigits = 1e-8, 9 // so close that a check cannot tell the two apart
	for digits := range allDigits {
		round := func(x float64) float64 {
			x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64)
			return x
		}
		for _, candidate := range []float64{round(x), 1 / round(1/x)} {
			if math.Abs(candidate-x) <= closeness*math.Abs(x) {
				return candidate
			}
		}
	}
	return x
}

func numeral(x float64) string { return strconv.FormatFloat(x, 'g', 10, 64) }

// divides reports whether a positive size reads better as a divisor, as ⅓ does.
func divides(size float64) bool {
	return size == 0.5 || len(numeral(size)) > 2*len(numeral(1/size))+len("0.")
}

// cost ranks the ways to write a factor: 2 comes before K, and N before 1000.
func (f Factor) cost() int {
	const perConstant, perDigit = 3, 2
	size := math.Abs(f.size)
	cost := perConstant * (len(f.up) + len(f.down))
	switch size {
	case 1:
		return cost
	case 2, 0.5:
		return cost + 1
	}
	return cost + perDigit*(1+min(len(numeral(size)), len(numeral(1/size))))
}

// Inverse returns 1 over f.
func (f Factor) Inverse() Factor { return Factor{1 / f.size, f.down, f.up} }

// IsFraction reports whether f is written with a divisor.
func (f Factor) IsFraction() bool { return len(f.down) > 0 || divides(math.Abs(f.size)) }

// IsSign reports whether f is -1.
func (f Factor) IsSign() bool { return f.size == -1 && len(f.up)+len(f.down) == 0 }

// String writes the factor without its sign, as in "2/N".
func (f Factor) String() string {
	var up, down []string
	switch size := math.Abs(f.size); {
	case size == 1:
	case divides(size):
		down = append(down, numeral(1/size))
	default:
		up = append(up, numeral(size))
	}
	for _, k := range f.up {
		up = append(up, k.Within(Negating))
	}
	for _, k := range f.down {
		down = append(down, k.Within(Negating))
	}
	text := strings.Join(up, "*")
	if text == "" {
		text = "1"
	}
	switch {
	case text == "1" && slices.Equal(down, []string{"2"}):
		return "½"
	case len(down) == 1:
		return text + "/" + down[0]
	case len(down) > 1:
		return text + "/(" + strings.Join(down, "*") + ")"
	}
	return text
}
