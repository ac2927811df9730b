package algebra

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// product writes a product or a number as people do: the scalars first, N beside
// the coefficient as in 2/N * …, and a sum over its count as a mean.
func (l *layout) product(t *Term) *Term {
	p := l.means(l.namedFactors(t))
	if t.id >= l.authored {
		p.factors = slices.SortedStableFunc(slices.Values(p.factors), func(f, g factor) int { return l.rank(f.base) - l.rank(g.base) })
	}
	rest, masks := p.split(func(f factor) bool { return !f.isMask() })
	if len(masks.factors) > 0 && rest.isFragile() {
		return l.term("where", t.shape, l.aligned([]*Term{l.fraction(masks), l.fraction(rest), l.Number(0)})...)
	}
	return l.fraction(p)
}

// rank orders factors as in y * sigmoid(z) * (1 - h**2) * (z > 0).
func (l *layout) rank(t *Term) int {
	switch phrase := l.phrase(t); {
	case len(t.args) == 0 || phrase.op == "named":
		return 0
	case phrase.op == "plus":
		return 2
	case phrase.isMask():
		return 3
	}
	return 1
}

func (l *layout) means(p product) product {
	for i, f := range p.factors {
		sum := l.unspread(f.base, "sum")
		if f.base.op == "sum" {
			sum = f.base
		}
		if sum == nil || l.names[f.base] != "" || p.powerOf(f.base) == 0 {
			continue
		}
		count := l.Mul(mapped(sum.reducedSizes(), l.Length)...).product()
		if k := p.timesContains(count); len(count.factors) == 0 || k/f.power > -1 {
			continue
		}
		mean := l.intern(Term{op: "mean", name: alongAxis, args: []*Term{sum.args[0], l.multiply(count)}, number: sum.number, shape: sum.shape})
		if sum != f.base {
			mean = l.column(mean)
		}
		p.factors = slices.Clone(p.factors)
		p.factors[i].base = mean
		for _, size := range count.factors {
			p = p.times(size.base, size.power*f.power)
		}
		return l.means(p)
	}
	return p
}

func (l *layout) fraction(p product) *Term {
	p, counts := p.split(func(f factor) bool { return !f.base.isCount() })
	for _, f := range counts.factors {
		p.coefficient *= math.Pow(f.base.number, f.power)
	}
	numerator, denominator, constants := l.constant(math.Abs(p.coefficient))
	if top, bottom, ok := ratio(math.Abs(p.coefficient)); ok && len(counts.factors) > 0 { // 1/4, if 4 is a length
		numerator, denominator = top, bottom
	}
	scalars, arrays := p.split(func(f factor) bool { return f.base.isScalar() })

	var above, below, belowNumerator []factor
	if denominator != 1 {
		belowNumerator = append(belowNumerator, factor{l.Number(denominator), 1})
	}
	for _, f := range slices.Concat(constants, scalars.factors, arrays.factors) {
		switch {
		case f.power > 0:
			above = append(above, f)
		case f.base.op == "size":
			belowNumerator = append(belowNumerator, factor{f.base, -f.power})
		default:
			below = append(below, factor{f.base, -f.power})
		}
	}
	top, negative := l.factors(above), p.coefficient < 0
	if negative && len(above) > 0 && above[len(above)-1].power == 1 {
		last := above[len(above)-1].base
		if i, turned := slices.Index(top, l.phrase(last)), l.turned(last, len(p.factors) == 1 && p.coefficient == -1); i >= 0 && turned != nil {
			top[i], negative = turned, false
		}
	}
	switch lead := l.intern(Term{op: "number", number: numerator}); {
	case numerator != 1 && (len(top) > 0 || len(below) == 0):
		top = slices.Insert(top, 0, l.over([]*Term{lead}, l.factors(belowNumerator)))
	case len(top) == 0:
		top = []*Term{lead}
		fallthrough
	default:
		below = slices.Concat(belowNumerator, below)
	}
	phrase := l.over(top, l.factors(below))
	if negative {
		return l.negated(phrase)
	}
	return phrase
}

func (l *layout) over(above, below []*Term) *Term {
	both := l.aligned(slices.Concat(above, below))
	top := l.times(both[:len(above)])
	if len(below) == 0 {
		return top
	}
	return l.term("over", spanned(both), top, l.times(both[len(above):]))
}

func (l *layout) times(phrases []*Term) *Term {
	if len(phrases) == 1 {
		return phrases[0]
	}
	return l.term("times", spanned(phrases), phrases...)
}

// factors writes those on one side of a fraction. Its columns become one, which
// makes an outer product with any vectors.
func (l *layout) factors(factors []factor) (phrases []*Term) {
	var columns, vectors []*Term
	at := -1 // where the first column or vector was
	for _, f := range l.complementsLast(factors) {
		isColumn := f.base.op == "column" && l.names[f.base] == ""
		switch {
		case isColumn:
			columns = append(columns, l.raise(factor{f.base.args[0], f.power}))
		case len(f.base.shape) == 1 && slices.ContainsFunc(factors, func(g factor) bool { return g.base.op == "column" && l.names[g.base] == "" }):
			vectors = append(vectors, l.power(f, factors))
		default:
			phrases = append(phrases, l.power(f, factors))
			continue
		}
		if at < 0 {
			at = len(phrases)
		}
	}
	if at < 0 {
		return phrases
	}
	column := l.phrase(l.Mul(columns...))
	if len(vectors) == 0 {
		return slices.Insert(phrases, at, l.term("column", Shape{column.shape[0], nil}, column))
	}
	row := l.times(vectors)
	return slices.Insert(phrases, at, l.term("outer", slices.Concat(column.shape, row.shape), column, row))
}

// complementsLast orders the factors as in h * (1 - h).
func (l *layout) complementsLast(factors []factor) []factor {
	first, last := product{factors: factors}.split(func(f factor) bool { return !l.isComplement(f.base, factors) })
	return slices.Concat(first.factors, last.factors)
}

// isComplement reports whether t is best written as 1 minus another of the factors.
func (l *layout) isComplement(t *Term, factors []factor) bool {
	if t.op != "sigmoid" || l.names[t] != "" {
		return false
	}
	other := l.complement(t)
	return product{factors: factors}.powerOf(other) > 0 && (l.names[other] != "" || t.args[0].product().coefficient < 0)
}

func (l *layout) power(f factor, beside []factor) *Term {
	base := f.base
	switch {
	case l.isComplement(base, beside):
		base = l.oneMinus(l.complement(base))
	case base.op != "number" || base.number < 0:
		base = l.phrase(base)
	}
	switch f.power {
	case 1:
		return base
	case 0.5:
		return l.term("sqrt", base.shape, l.numeric(base))
	}
	return l.term("power", base.shape, base, l.phrase(l.Number(f.power)))
}

// digits drops the last two, which hold the rounding of folded constants.
func digits(x float64) string {
	return tidy.Replace(strconv.FormatFloat(x, 'g', 15, 64))
}

var tidy = strings.NewReplacer("+Inf", "inf", "e-0", "e-")

// ratio returns the simple fraction that x is, if there is one.
func ratio(x float64) (numerator, denominator float64, ok bool) {
	const maxNumerator, maxDenominator, tolerance = 1000, 100, 2e-15
	for denominator = 1; denominator < maxDenominator; denominator++ {
		numerator = math.Round(x * denominator)
		if numerator < maxNumerator && math.Abs(numerator/denominator-x) <= tolerance*x {
			return numerator, denominator, true
		}
	}
	return 0, 0, false
}

// constant unfolds a positive number whose decimals do not end, such as 2/3 or 1/sqrt(2 * pi).
func (l *layout) constant(x float64) (numerator, denominator float64, others []factor) {
	const maxShort = 12 // characters
	if len(digits(x)) <= maxShort {
		return x, 1, nil
	}
	pi := l.term("pi", nil)
	for _, power := range []float64{0, 1, -1} {
		if numerator, denominator, ok := ratio(x / math.Pow(math.Pi, power)); ok && (power == 0 || !l.taken["pi"]) {
			return numerator, denominator, product{}.times(pi, power).factors
		}
	}
	for _, power := range []float64{0, 1, -1} {
		above, below, ok := ratio(x * x / math.Pow(math.Pi, power))
		if !ok || power != 0 && l.taken["pi"] {
			continue
		}
		numerator, others = l.root(above, power > 0, 0.5)
		denominator, under := l.root(below, power < 0, -0.5)
		return numerator, denominator, append(others, under...)
	}
	return x, 1, nil
}

// root splits the root of a whole number, or of π times it, into a whole number and a surd.
func (l *layout) root(n float64, timesPi bool, power float64) (whole float64, surd []factor) {
	whole = math.Floor(math.Sqrt(n))
	for math.Mod(n, whole*whole) != 0 {
		whole--
	}
	rest := l.Number(n / (whole * whole))
	if timesPi {
		rest = l.Mul(rest, l.term("pi", nil))
	}
	if rest.is(1) {
		return whole, nil
	}
	return whole, []factor{{rest, power}}
}
