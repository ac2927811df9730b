package lstsq

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/kernel"
)

const (
	// nearly is the independence below which a column is reported as almost
	// dependent. It catches exact relations rounded to six digits or to float32.
	nearly = 1e-6
	// maxTerms is the most features that a relation spells out.
	maxTerms = 6
)

// Relations returns an equation for each column that is a combination of others,
// in the data's own units and names, such as "x81 = 5·x0 − x71". Constant
// columns are left to [Solution.Constants]. With more columns than rows every
// data set has relations, so they say nothing and there are none.
func (s *Solution) Relations() []string {
	var lines []string
	if s.factor.cols <= s.factor.set.Rows() {
		names := s.names()
		for r := range s.relations() {
			if len(r.terms) > 0 {
				lines = append(lines, r.format(names, "="))
			}
		}
	}
	return lines
}

// NearRelations is like [Solution.Relations] for the columns that count as
// independent although others reproduce them to six digits or more, such as
// "c ≈ a + b (to 1 part in 3e+08)". The weights of the columns named are very
// sensitive to the data.
func (s *Solution) NearRelations() []string {
	var lines []string
	if s.factor.cols <= s.factor.set.Rows() {
		names := s.names()
		for r, share := range s.nearRelations() {
			lines = append(lines, fmt.Sprintf("%s (to 1 part in %.0e)", r.format(names, "≈"), 1/share))
		}
	}
	return lines
}

// A Dependence says that a weighted sum of features is all but the same in every row.
type Dependence struct {
	Equation string // as [Solution.Relations] spells it
	Features []int  // the dependent one first
	Factors  []float64
}

// Dependences yields the relations and the near relations as numbers, even if
// there are more columns than rows.
func (s *Solution) Dependences() iter.Seq[Dependence] {
	names, first := s.names(), s.factor.first
	spell := func(r relation, equals string) Dependence {
		n := 1 + len(r.terms)
		d := Dependence{r.format(names, equals), make([]int, n), make([]float64, n)}
		d.Features[0], d.Factors[0] = r.column-first, 1
		for i, t := range r.terms {
			d.Features[i+1], d.Factors[i+1] = t.column-first, -t.factor
		}
		return d
	}
	return func(yield func(Dependence) bool) {
		for r := range s.relations() {
			if len(r.terms) > 0 && !yield(spell(r, "=")) {
				return
			}
		}
		for r := range s.nearRelations() {
			if len(r.terms) > 0 && !yield(spell(r, "≈")) {
				return
			}
		}
	}
}

// Constants names the features that add nothing because they are zero, or are
// constant beside an intercept.
func (s *Solution) Constants() []string {
	var constants []string
	b, names := s.design, s.names()
	for k, j := range b.order[b.rank:] {
		varying := b.t.Block(s.factor.first, b.rank+k, b.rank-s.factor.first, 1)
		if varying.Rows == 0 || !slices.ContainsFunc(varying.Col(0), func(v float64) bool { return math.Abs(v) > b.noise[j] }) {
			constants = append(constants, names[j])
		}
	}
	return constants
}

func (s *Solution) names() []string { return s.factor.scaler.Names(s.factor.set.Features()) }

// A relation says that a column of the raw data is a constant plus multiples of others.
type relation struct {
	column   int
	constant float64
	terms    []term
}

type term struct {
	column             int
	factor, importance float64
}

// relations yields a relation for each dependent column, in the data's order.
func (s *Solution) relations() iter.Seq[relation] {
	return func(yield func(relation) bool) {
		b := s.design
		for p := b.rank; p < len(b.order); p += expressRows {
			n := min(expressRows, len(b.order)-p)
			rows, columns := kernel.New(n, b.rank), kernel.New(b.rank, n)
			b.expressFrom(&rows, p)
			kernel.Transpose(&columns, &rows)
			for i, j := range b.order[p:][:n] {
				if !yield(s.relation(j, columns.Col(i), b.noise[j])) {
					return
				}
			}
		}
	}
}

// nearRelations yields one for each column that is almost dependent, with the share
// of it that the others leave.
func (s *Solution) nearRelations() iter.Seq2[relation, float64] {
	return func(yield func(relation, float64) bool) {
		b := s.design
		for k := range b.rank {
			// A large offset is no sign of dependence once it is taken out.
			left := math.Abs(b.t.Col(k)[k])
			share := left / norm(b.t.Col(k))
			if share >= nearly {
				continue
			}
			c := slices.Clone(b.t.Col(k)[:k])
			b.express(kernel.Row(c), []float64{left})
			if !yield(s.relation(b.order[k], c, left), share) {
				return
			}
		}
	}
}

// relation returns that for a column with the coefficients c in the first columns of
// the basis, which leave out what changes it by no more than noise.
func (s *Solution) relation(column int, c []float64, noise float64) relation {
	f, b, n := s.factor, s.design, len(c)
	r := relation{column: column, terms: make([]term, 0, n)}

	// Rounding leaves each factor a little in doubt, and earlier columns make up
	// for the error with tiny terms of their own, which would only confuse.
	doubts, constantDoubt := make([]float64, n), noise
	scale, sum := f.scale(r.column), f.offset(r.column)
	for k := n - 1; k >= 0; k-- {
		j, col := b.order[k], b.t.Col(k)
		switch {
		case j < f.first:
			sum += c[k]
		case math.Abs(c[k]*col[k]) > doubts[k]:
			r.terms = append(r.terms, term{j, c[k] * scale / f.scale(j), math.Abs(c[k]) * b.length[j]})
			sum -= c[k] * f.offset(j)
			doubt := 8 * eps * b.length[r.column] / math.Abs(col[k])
			constantDoubt += doubt * b.length[j]
			for i, v := range col[:k] {
				doubts[i] += doubt * math.Abs(v)
			}
		}
	}
	if f.scaler.Intercept && math.Abs(sum) > constantDoubt {
		r.constant = sum * scale
	}
	return r
}

// leading returns the terms that are important enough to spell out.
func (r relation) leading() []term {
	best := make([]term, 0, maxTerms+1)
	for _, t := range r.terms {
		place := len(best)
		for place > 0 && best[place-1].importance < t.importance {
			place--
		}
		best = slices.Insert(best, place, t)
		best = best[:min(len(best), maxTerms)]
	}
	return best
}

// format spells r as an equation with the given sign of equality.
func (r relation) format(names []string, equals string) string {
	shown := r.leading()
	slices.SortFunc(shown, func(a, b term) int { return cmp.Compare(a.column, b.column) })
	var parts []string
	for _, t := range shown {
		// A factor that rounds to one goes without saying.
		parts = append(parts, strings.Replace(signed(t.factor)+"·", " 1·", " ", 1)+names[t.column])
	}
	switch {
	case r.constant > 0 && len(shown) > 0 && shown[0].factor < 0:
		parts = slices.Insert(parts, 0, signed(r.constant))
	case r.constant != 0 || len(shown) == 0:
		parts = append(parts, signed(r.constant))
	}
	if more := len(r.terms) - len(shown); more > 0 {
		parts = append(parts, fmt.Sprintf("+ … (%d more)", more))
	}
	sign, rest, _ := strings.Cut(strings.Join(parts, " "), " ")
	return fmt.Sprintf("%s %s %s%s", names[r.column], equals, strings.TrimPrefix(sign, "+"), rest)
}

// signed spells v as a term of a sum, such as "− 2.5".
func signed(v float64) string {
	digits := strconv.FormatFloat(math.Abs(v), 'g', 6, 64)
	if v < 0 {
		return "− " + digits
	}
	return "+ " + digits
}
