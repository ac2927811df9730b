package gradcheck

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// A sample is one weight at one point.
type sample struct {
	point, index   int
	hand, truth, w float64
	allowance      float64
}

func (s sample) wrong() bool {
	return !(math.Abs(s.hand-s.truth) <= s.allowance) || !basic.Finite(s.hand)
}

// evidence is what is known of a wrong hand gradient. It has all the points, so
// that a pattern is not seen in what one point shows by chance.
type evidence struct {
	samples   []sample
	names     []string
	penalised []bool
	rows      int
	intercept bool // the first weight is an intercept, declared or not
}

func newEvidence(points []*point, names []string, penalised []bool, d graph.Data) evidence {
	e := evidence{names: names, penalised: penalised, rows: d.X.Shape()[0], intercept: len(names) == d.X.Shape()[1]}
	for row := range slices.Chunk(d.X.Float64s(), d.X.Shape()[1]) {
		e.intercept = e.intercept && row[0] == 1
	}
	for at, p := range points {
		for i, truth := range p.autodiff {
			if basic.Finite(truth) {
				e.samples = append(e.samples, sample{at, i, p.hand[i], truth, p.w[i], p.allowance(p.hand[i], truth, p.scales[i])})
			}
		}
	}
	return e
}

// diagnose says how the hand gradient is wrong, the simplest story first.
func (e evidence) diagnose() string {
	var wrong []int
	for _, s := range e.samples {
		if !basic.Finite(s.hand) {
			return fmt.Sprintf("The hand gradient is %v for %s: look for a division by zero, or a log or root of a negative number.", s.hand, e.names[s.index])
		}
		if s.wrong() {
			wrong = append(wrong, s.index)
		}
	}
	slices.Sort(wrong)
	wrong = slices.Compact(wrong)

	if c, ok := e.fit(hand, truth); ok {
		return "The hand gradient " + e.factor(c[0]) + "."
	}
	if len(wrong) == 1 && len(e.names) > 1 {
		return e.single(wrong[0])
	}
	penalties := e.penalties()
	for _, p := range penalties {
		if c, ok := e.fit(excess, p.term); ok {
			return "The hand gradient " + p.describe(c[0]) + "."
		}
	}
	for _, p := range penalties {
		if c, ok := e.fit(hand, truth, p.term); ok {
			return "The hand gradient " + e.factor(c[0]) + ". After that, it " + p.describe(c[1]/c[0]) + "."
		}
	}
	if e.parallel() {
		return "The hand gradient points the right way, but is off by a factor that changes with w: " +
			"the derivative of an outer function, such as a root or a log, is missing or wrong."
	}
	return fmt.Sprintf("The hand gradient is wrong for %s, and not by a sign, a factor or a penalty. Go through the chain rule one step at a time.", e.list(wrong))
}

// parallel reports whether at each point the hand gradient is some multiple of
// the true one.
func (e evidence) parallel() bool {
	all := e.samples
	for at := range all[len(all)-1].point + 1 {
		e.samples = slices.DeleteFunc(slices.Clone(all), func(s sample) bool { return s.point != at })
		if _, ok := e.fit(hand, truth); !ok {
			return false
		}
	}
	return true
}

// A term is a number that each sample has.
type term func(sample) float64

func hand(s sample) float64   { return s.hand }
func truth(s sample) float64  { return s.truth }
func excess(s sample) float64 { return s.hand - s.truth }
func weight(s sample) float64 { return s.w }

// fit looks for multiples of the terms that add up to the target in every sample.
func (e evidence) fit(target term, terms ...term) (multiples []float64, ok bool) {
	samples := slices.DeleteFunc(slices.Clone(e.samples), func(s sample) bool { return s.allowance == 0 })
	if len(samples) < len(terms) {
		return nil, false
	}
	a, b := mat.NewDense(len(samples), len(terms), nil), mat.NewVecDense(len(samples), nil)
	for i, s := range samples {
		b.SetVec(i, target(s)/s.allowance)
		for j, term := range terms {
			a.Set(i, j, term(s)/s.allowance)
		}
	}
	var c, residual mat.VecDense
	if c.SolveVec(a, b) != nil {
		return nil, false
	}
	residual.MulVec(a, &c)
	return c.RawVector().Data, floats.Distance(residual.RawVector().Data, b.RawVector().Data, math.Inf(1)) <= 1
}

// factor describes a gradient that is c times the true one.
func (e evidence) factor(c float64) string {
	n := float64(e.rows)
	known := []struct {
		size       float64
		name, cure string
	}{
		{2, "2", "divide it by 2; does the loss have a ½?"},
		{0.5, "½", "multiply it by 2, which differentiating a square brings down"},
		{n, "N", "divide it by N, as the loss is a mean and not a sum"},
		{1 / n, "1/N", "multiply it by N, as the loss is a sum or N divides it twice"},
		{n / 2, "N/2", "multiply it by 2/N, from the square and the mean"},
		{2 * n, "2N", "divide it by 2N"},
		{2 / n, "2/N", "multiply it by N/2"},
		{0.5 / n, "1/(2N)", "multiply it by 2N"},
		{n / float64(len(e.names)), "N/d", "divide by N, the number of rows, and not by d"},
	}
	near := func(size float64) bool { return math.Abs(math.Abs(c)-size) <= 10*tolerance*size }
	switch {
	case c == 0:
		return "is zero, and the true one is not"
	case c < 0 && near(1):
		return "has the wrong sign: negate it, and look for a difference that is the wrong way round"
	}
	name, cure := fmt.Sprintf("%.6g", math.Abs(c)), fmt.Sprintf("multiply it by %.6g", 1/math.Abs(c))
	for _, k := range slices.Backward(known) {
		if near(k.size) {
			name, cure = k.name, k.cure
		}
	}
	if c < 0 {
		return fmt.Sprintf("is negated, and off by a factor of %s: negate it, and %s", name, cure)
	}
	return fmt.Sprintf("is off by a factor of %s: %s", name, cure)
}

// A penalty is the gradient of a usual penalty, up to a multiple.
type penalty struct {
	name, kind string
	term       term
}

func (e evidence) penalties() []penalty {
	sign := func(s sample) float64 {
		if s.w == 0 {
			return 0
		}
		return math.Copysign(1, s.w)
	}
	all := []penalty{{"w", "L2", weight}, {"sign(w)", "L1", sign}}
	for _, p := range all[:2] {
		all = append(all, penalty{"penalised * " + p.name, p.kind, func(s sample) float64 {
			if e.penalised[s.index] {
				return p.term(s)
			}
			return 0
		}})
	}
	return all
}

func (p penalty) describe(c float64) string {
	if c < 0 {
		return fmt.Sprintf("is missing %.6g * %s, the gradient of an %s penalty: add it", -c, p.name, p.kind)
	}
	return fmt.Sprintf("has an extra %.6g * %s, the gradient of an %s penalty that the loss lacks: subtract it", c, p.name, p.kind)
}

// single describes a gradient that is wrong for only the i-th weight.
func (e evidence) single(i int) string {
	subject, intercept := e.names[i], i == 0 && e.intercept
	if intercept && subject == "intercept" {
		subject = "the intercept"
	} else if intercept {
		subject = "the intercept, " + subject
	}
	text := "The hand gradient is wrong only for " + subject
	e.samples = slices.DeleteFunc(slices.Clone(e.samples), func(s sample) bool { return s.index != i })
	if c, ok := e.fit(hand, truth); ok {
		return text + ". There it " + e.factor(c[0]) + "."
	}
	c, ok := e.fit(excess, weight)
	switch {
	case !ok:
		return text + "."
	case intercept && c[0] > 0:
		return text + ", which it penalises and the loss does not: write penalised * w for w in the penalty's term."
	}
	return text + ". There it " + e.penalties()[0].describe(c[0]) + "."
}

// list names some weights, or counts them if they are many.
func (e evidence) list(weights []int) string {
	if len(weights) > 4 {
		return fmt.Sprintf("%d of the %d weights", len(weights), len(e.names))
	}
	names := make([]string, len(weights))
	for at, i := range weights {
		names[at] = e.names[i]
	}
	return strings.Join(names, ", ")
}
