package gradcheck

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// A constant is a number that has a name in the formulas, such as N or sqrt(3).
type constant struct {
	phrase
	value float64
}

// constants returns N, and the numbers other than numerals that the formulas have.
func (c *checker) constants(points []*point) (constants []constant) {
	v, w := c.given, points[0].w
	if !v.model.NoData {
		constants = append(constants, constant{phrase{"N", atomic}, v.number("N", w)})
	}
	var candidates []phrase
	for _, text := range []string{c.answer.lossText, c.text} {
		statements, _ := syntax.Parse(text)
		for _, s := range statements {
			syntax.Walk(s.Value, func(n *syntax.Node) {
				if n.Kind == syntax.Name || isCall(n) || n.Kind == syntax.Index {
					candidates = append(candidates, phraseOf(n))
				}
			})
		}
	}
	other := c.draw(v, 1, 1)
	for _, p := range candidates {
		if x, ok := v.array(p.text); !ok || len(x.Shape()) > 0 || len(constants) > maxTerms {
			continue
		}
		value := v.number(p.text, w)
		known := slices.ContainsFunc(constants, func(k constant) bool { return k.value == value })
		if value > 0 && value != 1 && !known && value == v.number(p.text, other) {
			constants = append(constants, constant{p, value})
		}
	}
	return constants
}

// A factor is a number written for people: size, times some constants and over others.
type factor struct {
	size     float64
	up, down []constant
}

// nameFactor returns the simplest way to write c with at most two of the constants.
func nameFactor(c float64, constants []constant) factor {
	best := factor{size: rounded(c)}
	try := func(f factor) {
		for _, k := range f.up {
			f.size /= k.value
		}
		for _, k := range f.down {
			f.size *= k.value
		}
		f.size = rounded(f.size)
		if f.cost() < best.cost() {
			best = f
		}
	}
	for i, a := range constants {
		try(factor{c, []constant{a}, nil})
		try(factor{c, nil, []constant{a}})
		for _, b := range constants[i:] {
			try(factor{c, []constant{a, b}, nil})
			try(factor{c, nil, []constant{a, b}})
			try(factor{c, []constant{a}, []constant{b}})
			try(factor{c, []constant{b}, []constant{a}})
		}
	}
	return best
}

// rounded returns the number of fewest digits that is near x, or whose inverse is.
func rounded(x float64) float64 {
	const closeness, allDigits = tolerance / 100, 9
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
func (f factor) cost() int {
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

func (f factor) inverse() factor { return factor{1 / f.size, f.down, f.up} }

func (f factor) isSign() bool { return f.size == -1 && len(f.up)+len(f.down) == 0 }

// String writes the factor without its sign, as in "2/N".
func (f factor) String() string {
	var up, down []string
	switch size := math.Abs(f.size); {
	case size == 1:
	case divides(size):
		down = append(down, numeral(1/size))
	default:
		up = append(up, numeral(size))
	}
	for _, k := range f.up {
		up = append(up, k.within(negating))
	}
	for _, k := range f.down {
		down = append(down, k.within(negating))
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
