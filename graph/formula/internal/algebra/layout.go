package algebra

import (
	"cmp"
	"slices"
	"strconv"
)

// A layout turns terms, whose form suits simplifying, into phrases, whose form
// suits reading. Phrases are terms too, with some ops of their own: named, plus,
// neg, times, over, power, sqrt, mean, outer and index.
type layout struct {
	*Algebra
	names   map[*Term]string
	named   []*Term // the heaviest first
	uses    map[*Term]int
	phrases map[*Term]*Term
}

func newLayout(a *Algebra, named, terms []*Term) *layout {
	l := &layout{a, map[*Term]string{}, slices.Clone(named), countUses(terms), map[*Term]*Term{}}
	for _, t := range named {
		l.names[t] = a.names[t]
	}
	slices.SortStableFunc(l.named, func(t, u *Term) int { return cmp.Compare(u.weight, t.weight) })
	return l
}

func (l *layout) phrase(t *Term) *Term {
	if l.phrases[t] == nil {
		l.phrases[t] = l.spell(t)
		if name := l.names[t]; name != "" {
			l.phrases[t] = l.intern(Term{op: "named", name: name, args: []*Term{l.numeric(l.phrases[t])}, shape: t.shape})
		}
	}
	return l.phrases[t]
}

func (l *layout) spell(t *Term) *Term {
	switch {
	case t.op == "number" || t.op == "*":
		return l.product(t)
	case t.isCount():
		return l.Number(t.number)
	case t.op == "sealed", t.op == "size" && len(t.args) > 0, t.op == "!=" && t.args[0].onlyMasks() && t.args[1].is(0):
		return l.phrase(t.args[0])
	case t.op == "sum" && t.axis() == 0 && t.args[0].isSlice():
		return l.padded(t.args[0], l.Fill(Array{l.Number(1), t.args[0].shape[:1]}))
	case t.op == "+":
		return l.sumOf(l.aligned(mapped(l.namedSummands(t), l.phrase)), t.id < l.authored)
	case t.op == "log_softmax" && l.names[l.Apply("exp", t)] != "":
		return l.term("log", t.shape, l.phrase(l.Apply("exp", t)))
	case t.op == "@" || t.op == "dot":
		return l.matrixProduct(t)
	case t.op == "selection":
		return l.index(l.term("eye", Shape{t.args[0], t.args[0]}, l.phrase(t.args[0])), t.name, t.shape)
	case t.op == "==" && t.args[0].op == "*" && t.args[0].onlyMasks() && t.args[1].is(0):
		return l.term("or", t.shape, l.aligned(mapped(t.args[0].args, func(mask *Term) *Term { return l.comparison(l.not(mask)) }))...)
	case t.op == "side":
		return l.term("sign", t.shape, l.phrase(t.args[0]))
	case t.op == "sigmoid" && l.names[t] == "" && l.names[l.complement(t)] != "":
		return l.oneMinus(l.complement(t))
	case t.isMask() && l.names[t] == "" && l.names[l.not(t)] != "":
		return l.oneMinus(l.not(t))
	}
	phrase := *t
	phrase.args = l.aligned(mapped(t.args, l.phrase))
	for i, arg := range phrase.args {
		if !t.isMask() && !slices.Contains([]string{"where", "sum", "mean", "T", "column", "row"}, t.op) || t.op == "where" && i > 0 {
			phrase.args[i] = l.numeric(arg)
		}
	}
	if t.op == "**" {
		phrase.op = "power"
	}
	return l.intern(phrase)
}

// comparison writes a mask as bools, even if the author has named it as numbers.
func (l *layout) comparison(mask *Term) *Term {
	phrase := l.phrase(mask)
	if phrase.isBool() {
		return phrase
	}
	return l.term("!=", phrase.shape, phrase, l.Number(0))
}

// complement returns sigmoid(−z) for sigmoid(z).
func (a *Algebra) complement(sigmoid *Term) *Term { return a.Sub(a.Number(1), sigmoid) }

func (l *layout) oneMinus(t *Term) *Term {
	return l.term("plus", t.shape, l.Number(1), l.negated(l.phrase(t)))
}

// isBool reports whether NumPy would make a phrase an array of bools.
func (t *Term) isBool() bool {
	switch t.op {
	case "named", "or", "times", "outer", "T", "column", "row", "ravel", "index":
		return all(t.args, (*Term).isBool)
	}
	return t.isMask()
}

// numeric returns a phrase that NumPy can negate, add and take functions of.
func (l *layout) numeric(phrase *Term) *Term {
	if phrase.isBool() {
		return l.term("float", phrase.shape, phrase)
	}
	return phrase
}

// aligned makes a vector a row beside a column of its length. The language
// refuses that pair, which is nearly always a slip.
func (l *layout) aligned(phrases []*Term) []*Term {
	s := spanned(phrases)
	if len(s) != 2 || s[0] != s[1] || s[0] == nil {
		return phrases
	}
	hasColumn := slices.ContainsFunc(phrases, func(t *Term) bool { return t.runsAlong(0, 2) && !t.isMatrix() })
	return mapped(phrases, func(t *Term) *Term {
		sign := t.op == "neg"
		switch row := (Shape{nil, s[1]}); {
		case !hasColumn || len(t.shape) != 1:
			return t
		case sign:
			return l.negated(l.term("row", row, t.args[0]))
		default:
			return l.term("row", row, t)
		}
	})
}

func (l *layout) negated(phrase *Term) *Term {
	if phrase.op == "neg" {
		return phrase.args[0]
	}
	return l.term("neg", phrase.shape, phrase)
}

// sumOf begins with a positive summand if there is one, unless it is to keep the order.
func (l *layout) sumOf(phrases []*Term, keepOrder bool) *Term {
	if i := slices.IndexFunc(phrases, func(t *Term) bool { return t.op != "neg" }); i > 0 && !keepOrder {
		phrases = slices.Concat(phrases[i:i+1], phrases[:i], phrases[i+1:])
	}
	if second := phrases[1]; second.isBool() || second.op == "neg" && second.args[0].isBool() {
		phrases[0] = l.numeric(phrases[0])
	}
	return l.term("plus", spanned(phrases), phrases...)
}

// turned returns the phrase for −t if a difference in t can take the sign, or a sum
// that stands alone. It is nil for those that the author wrote, or that are shared.
func (l *layout) turned(t *Term, alone bool) *Term {
	switch {
	case t.id < l.authored || l.uses[t] > 1 || l.names[t] != "":
	case t.op == "+" && (alone || slices.ContainsFunc(t.args, func(u *Term) bool { return u.product().coefficient < 0 })):
		return l.sumOf(mapped(l.phrase(t).args, l.negated), false)
	case t.op == "@" && l.phrase(t).op == "@":
		if right := l.turned(t.args[1], false); right != nil {
			return l.term("@", t.shape, l.phrase(t).args[0], right)
		}
	}
	return nil
}

func (l *layout) matrixProduct(t *Term) *Term {
	x, y := t.args[0], t.args[1]
	if t.op == "dot" && y.op == "selection" {
		x, y = y, x
	}
	switch {
	case x.op == "selection":
		return l.index(l.phrase(y), x.name, t.shape)
	case x.op == "T" && x.args[0].isSlice() && len(t.shape) == 1:
		return l.padded(x.args[0], y)
	case x.op == "inv" && x.name == "solve":
		return l.term("solve", t.shape, l.numeric(l.phrase(x.args[0])), l.phrase(y))
	case x.op == "T" && x.args[0].op == "inv" && x.args[0].name == "solve":
		return l.term("solve", t.shape, l.numeric(l.phrase(l.Fill(l.Transpose(Whole(x.args[0].args[0]))))), l.phrase(y))
	case y.op == "selection" && len(t.shape) == 1 && x.op == "T":
		return l.index(l.phrase(x.args[0]), y.name, t.shape)
	case y.op == "selection" && len(t.shape) == 1:
		return l.index(l.phrase(x), ":, "+y.name, t.shape)
	case y.op == "T" && y.selects():
		return l.index(l.phrase(x), ":, "+y.args[0].name, t.shape)
	case t.op == "dot":
		return l.term("@", nil, l.asRow(x), l.numeric(l.phrase(y)))
	}
	return l.term("@", t.shape, l.phrase(x), l.numeric(l.phrase(y)))
}

// asRow writes the left side of an inner product, so that (A.T @ x) @ y is x @ A @ y.
func (l *layout) asRow(t *Term) *Term {
	if t.op != "@" || t.args[0].op != "T" && t.args[1].op != "@" || l.names[t] != "" || t.args[0].selects() {
		return l.phrase(t)
	}
	matrix := l.Fill(l.Transpose(Whole(t.args[0])))
	row := l.asRow(t.args[1])
	if u := t.args[1]; u.op == "@" && row == l.phrase(u) && l.names[u] == "" && !u.args[0].selects() {
		row = l.term("@", u.shape, l.phrase(u.args[1]), l.numeric(l.phrase(l.Fill(l.Transpose(Whole(u.args[0]))))))
	}
	return l.term("@", t.shape, row, l.numeric(l.phrase(matrix)))
}

func (t *Term) isSlice() bool { return t.op == "selection" && len(t.args) == 3 }

// padded writes a vector that is put back where a slice came from.
func (l *layout) padded(slice, vector *Term) *Term {
	zeros := func(length *Term) *Term { return l.term("zeros", Shape{length}, l.phrase(length)) }
	parts := []*Term{zeros(slice.args[1]), l.phrase(vector), zeros(slice.args[2])}
	parts = slices.DeleteFunc(parts, func(t *Term) bool { return t.op == "zeros" && t.args[0].is(0) })
	return l.term("concatenate", slice.shape[1:], parts...)
}

func (l *layout) index(phrase *Term, index string, shape Shape) *Term {
	if _, err := strconv.Atoi(phrase.name); phrase.op == "index" && err == nil { // A[0][1]
		phrase, index = phrase.args[0], phrase.name+", "+index
	}
	return l.intern(Term{op: "index", name: index, args: []*Term{phrase}, shape: shape})
}
