package algebra

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Python's levels of precedence, loosest first.
const (
	comparisonLevel = iota
	sumLevel
	productLevel
	powerLevel
	atomLevel
)

// A text is a term as printed, with the level of its loosest operator.
type text struct {
	string
	level int
}

// at returns t in parentheses if it binds more loosely than level.
func (t text) at(level int) string {
	if t.level < level {
		return "(" + t.string + ")"
	}
	return t.string
}

const (
	// maxWeight is the most that is written out in full.
	maxWeight = 60
	// maxLine is the length beyond which a part gets a name even if used once.
	maxLine = 200
)

// Print writes the terms as NumPy. If they would be long, the parts that repeat
// get names, defined in order by lines such as "t1 = X @ w".
func (a *Algebra) Print(terms ...*Term) (definitions, texts []string) {
	p := printer{Algebra: a, printed: map[*Term]text{}, uses: map[*Term]int{}, counts: map[string]int{}}
	weight := 0.0
	for _, t := range terms {
		weight += t.weight
	}
	if weight > maxWeight {
		p.count(terms)
	}
	for _, t := range terms {
		texts = append(texts, p.print(t).string)
	}
	return p.definitions, texts
}

type printer struct {
	*Algebra
	printed     map[*Term]text
	uses        map[*Term]int
	counts      map[string]int // of the names given, by their letter
	definitions []string
}

func (p *printer) count(terms []*Term) {
	for _, t := range terms {
		if p.uses[t]++; p.uses[t] == 1 {
			p.count(t.args)
		}
	}
}

func (p *printer) print(t *Term) text {
	out, ok := p.printed[t]
	if !ok {
		out = p.write(t)
		if p.uses[t] > 1 && t.weight > 2 || p.uses[t] > 0 && len(out.string) > maxLine {
			out = p.define(t, out)
		}
		p.printed[t] = out
	}
	return out
}

// define names t with h, if it looks like a hidden layer, or else with t.
func (p *printer) define(t *Term, value text) text {
	letter := "t"
	if t.op == "tanh" || t.op == "relu" || t.op == "sigmoid" {
		letter = "h"
	}
	for {
		p.counts[letter]++
		if name := letter + strconv.Itoa(p.counts[letter]); !p.names[name] {
			p.definitions = append(p.definitions, name+" = "+value.string)
			return text{name, atomLevel}
		}
	}
}

func (p *printer) write(t *Term) text {
	arg := func(i, level int) string { return p.print(t.args[i]).at(level) }
	if name, ok := strings.CutPrefix(t.op, variableMark); ok {
		return text{name, atomLevel}
	}
	switch t.op {
	case numberOp:
		return number(t.number)
	case "+":
		return p.sum(t.args)
	case "*":
		return p.product(t.product())
	case "**":
		return text{arg(0, atomLevel) + "**" + arg(1, atomLevel), powerLevel}
	case "@":
		level := powerLevel
		if t.args[0].op == "@" {
			level = productLevel
		}
		return text{arg(0, level) + " @ " + arg(1, powerLevel), productLevel}
	case "T":
		return text{arg(0, atomLevel) + ".T", atomLevel}
	case "column":
		return text{arg(0, atomLevel) + "[:, None]", atomLevel}
	case "row":
		return text{arg(0, atomLevel) + "[None, :]", atomLevel}
	}
	if t.isMask() {
		return text{arg(0, sumLevel) + " " + t.op + " " + arg(1, sumLevel), comparisonLevel}
	}
	args := make([]string, len(t.args))
	for i := range args {
		args[i] = arg(i, comparisonLevel)
	}
	if slices.Contains([]string{"sum", "mean", "max", "softmax", "logsumexp"}, t.op) && t.number != AllAxes {
		args = append(args, fmt.Sprint("axis=", t.number))
	}
	return text{t.op + "(" + strings.Join(args, ", ") + ")", atomLevel}
}

// number drops the last digits, which hold the rounding of folded constants, and
// writes a simple fraction as one if its decimals do not end.
func number(x float64) text {
	if x < 0 {
		return text{"-" + number(-x).string, productLevel}
	}
	decimal := func(x float64) string { return strconv.FormatFloat(x, 'g', 15, 64) }
	for below := 3.0; below < 100 && len(decimal(x)) > 15; below++ {
		if above := math.Round(x * below); above < 1000 && decimal(above/below) == decimal(x) {
			return text{decimal(above) + "/" + decimal(below), productLevel}
		}
	}
	return text{decimal(x), atomLevel}
}

func (p *printer) sum(terms []*Term) text {
	terms = slices.Clone(terms)
	negative := func(t *Term) bool { return t.product().coefficient < 0 }
	if i := slices.IndexFunc(terms, func(t *Term) bool { return !negative(t) }); i > 0 {
		terms[0], terms[i] = terms[i], terms[0]
	}
	parts := []string{p.print(terms[0]).at(sumLevel)}
	for i, t := range terms[1:] {
		sign := " + "
		if negative(t) {
			sign, t = " - ", p.Neg(t)
		}
		if i == 0 && t.onlyMasks() && terms[0].onlyMasks() {
			sign += "1 * " // NumPy's sum of two bools is a bool
		}
		parts = append(parts, sign, p.print(t).at(productLevel))
	}
	return text{strings.Join(parts, ""), sumLevel}
}

func (p *printer) product(whole product) text {
	if rest, masks := whole.split(func(f factor) bool { return !f.isMask() }); len(masks.factors) > 0 && slices.ContainsFunc(rest.factors, factor.fragile) {
		return text{fmt.Sprintf("where(%s, %s, 0)", p.product(masks).string, p.product(rest).string), atomLevel}
	}
	// People write scalars first, and N beside the coefficient: 2/N * …
	scalars, arrays := whole.split(func(f factor) bool { return f.base.Scalar() })
	size := math.Abs(whole.coefficient)
	var above, below []text
	lead := number(size)
	for _, f := range slices.Concat(scalars.factors, arrays.factors) {
		switch {
		case f.power > 0:
			above = append(above, p.power(f.base, f.power))
		case f.base.isSize() && size != 1 && lead.level == atomLevel:
			lead = text{lead.string + "/" + p.power(f.base, -f.power).string, productLevel}
		default:
			below = append(below, p.power(f.base, -f.power))
		}
	}
	var out []string
	if size != 1 || len(above) == 0 || whole.coefficient < 0 && whole.hasMask() { // NumPy cannot negate a bool
		out = append(out, lead.string)
	} else if whole.coefficient == 1 && len(above) == 1 && len(below) == 0 {
		return above[0]
	}
	if len(above) > 0 {
		out = append(out, join(above).at(productLevel))
	}
	result := strings.Join(out, " * ")
	if len(below) > 0 {
		result += " / " + join(below).at(powerLevel)
	}
	if whole.coefficient < 0 {
		result = "-" + result
	}
	return text{result, productLevel}
}

// join multiplies factors. A matrix product needs parentheses unless it is alone.
func join(factors []text) text {
	if len(factors) == 1 {
		return factors[0]
	}
	parts := make([]string, len(factors))
	for i, f := range factors {
		parts[i] = f.at(powerLevel)
	}
	return text{strings.Join(parts, " * "), productLevel}
}

func (p *printer) power(base *Term, power float64) text {
	switch power {
	case 1:
		return p.print(base)
	case 0.5:
		return text{"sqrt(" + p.print(base).string + ")", atomLevel}
	}
	return text{p.print(base).at(atomLevel) + "**" + number(power).at(atomLevel), powerLevel}
}
