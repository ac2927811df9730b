package algebra

import (
	"cmp"
	"slices"
	"strconv"
)

const (
	// maxWeight is the most that is written on one line.
	maxWeight = 40
	// A page of up to shortPage repeats its parts of up to smallPart, and names the others.
	shortPage = 64
	smallPart = 7
)

// Reserve keeps a name from being given to anything else.
func (a *Algebra) Reserve(name string) { a.taken[name] = true }

// Fresh reserves a name, with underscores after it if it means something already.
func (a *Algebra) Fresh(name string) string {
	for a.taken[name] {
		name += "_"
	}
	a.Reserve(name)
	return name
}

// Name records what the author calls t. Of two names the first holds.
func (a *Algebra) Name(t *Term, name string) {
	a.Reserve(name)
	plain := len(t.args) == 0 || t.isScalar() && all(t.args, func(arg *Term) bool { return arg.op == "size" })
	if a.names[t] == "" && !plain {
		a.names[t], a.named = name, append(a.named, t)
	}
}

// Authored declares that the terms so far are as the author wrote them, so their
// differences are not to be turned round.
func (a *Algebra) Authored() { a.authored = len(a.terms) }

// Seal returns x as a term that is printed by a name and never taken apart.
func (a *Algebra) Seal(x Array, name string) Array {
	t := a.Fill(x)
	a.Name(t, name)
	return Array{a.term("sealed", t.shape, t), x.Shape}
}

// Recurring returns a function that finds the array of which a term is a multiple,
// if that recurs in the derivatives and not in the loss. Otherwise it finds nil.
func (a *Algebra) Recurring(derivatives []*Term) func(*Term) *Term {
	uses := countUses(derivatives)
	return func(t *Term) *Term {
		_, core := a.scalars(t)
		if uses[core] < 2 || core.weight <= 3 || core.id < a.authored {
			return nil
		}
		return core
	}
}

// countUses returns how many of the terms, or of their distinct parts, hold each term.
func countUses(terms []*Term) map[*Term]int {
	uses := map[*Term]int{}
	var count func(terms []*Term)
	count = func(terms []*Term) {
		for _, t := range terms {
			if uses[t]++; uses[t] == 1 {
				count(t.args)
			}
		}
	}
	count(terms)
	return uses
}

// A Page is some terms arranged for [Phrase.NumPy] or [Phrase.LaTeX].
type Page struct {
	Definitions []Definition // each uses only those before it
	Results     []Phrase
}

// A Definition gives a name to a part.
type Definition struct {
	Name string
	Phrase
}

// A Phrase is a term in the form in which it is written.
type Phrase struct{ term *Term }

// Spell writes a size, or another small term, as NumPy.
func (a *Algebra) Spell(size *Term) string {
	return numPy(newLayout(a, nil, nil).phrase(a.Length(size))).string
}

// Arrange writes the terms with the author's names for their parts. Other parts
// get names, such as t1, if they repeat or would make a line long.
func (a *Algebra) Arrange(terms ...*Term) Page { return a.arrange(a.named, terms) }

// ArrangeAlone is like Arrange, but does without the author's names if t is short.
func (a *Algebra) ArrangeAlone(t *Term) Page {
	if t.weight > maxWeight {
		return a.Arrange(t)
	}
	return a.arrange(nil, []*Term{t})
}

func (a *Algebra) arrange(named, terms []*Term) Page {
	l := newLayout(a, named, terms)
	phrases := mapped(terms, func(t *Term) *Term { return l.numeric(l.phrase(t)) })
	n := namer{Algebra: a, uses: countUses(phrases), done: map[*Term]*Term{}, counts: map[string]int{}}
	weight := totalWeight(phrases)
	for t := range n.uses {
		if t.op == "named" {
			weight += t.args[0].weight
		}
	}
	n.long = weight > shortPage
	for _, t := range phrases {
		if n.uses[t] == 1 && t.op != "named" { // it has a name on the left already
			t = n.shortenParts(t)
		} else {
			t = n.shorten(t)
		}
		n.Results = append(n.Results, Phrase{t})
	}
	return n.Page
}

// A namer collects the definitions of a page.
type namer struct {
	*Algebra
	Page
	uses   map[*Term]int
	done   map[*Term]*Term
	counts map[string]int // of the names given, by their letter
	long   bool
}

// shorten returns t with names for some of its parts.
func (n *namer) shorten(t *Term) *Term {
	if n.done[t] != nil {
		return n.done[t]
	}
	short := n.shortenParts(t)
	switch {
	case t.op == "named":
		short = n.define(t.name, short.args[0])
	case n.deservesName(short, n.uses[t]):
		short = n.define(n.nextName(t), short)
	}
	n.done[t] = short
	return short
}

func (n *namer) shortenParts(t *Term) *Term {
	short := *t
	short.args = mapped(t.args, n.shorten)
	return n.intern(short)
}

func (n *namer) deservesName(t *Term, uses int) bool {
	const cost = 2 // the name and the sign of a definition
	switch {
	case slices.Contains([]string{"neg", "T", "float", "eye", "ones", "zeros"}, t.op):
		return false
	case t.weight > maxWeight:
		return true
	case n.long:
		return float64(uses-1)*(t.weight-cost) >= cost
	}
	familiar := t.op == "plus" || t.weight <= 3 && letters[t.op] == "" // such as X @ w - y
	return uses > 1 && t.weight > smallPart || uses > 2 && !familiar
}

func (n *namer) define(name string, value *Term) *Term {
	n.Definitions = append(n.Definitions, Definition{name, Phrase{value}})
	return n.intern(Term{op: "named", name: name, args: []*Term{value}, shape: value.shape})
}

// letters has the customary names of hidden layers and of probabilities.
var letters = map[string]string{"tanh": "h", "relu": "h", "sigmoid": "h", "softmax": "P"}

// nextName numbers a letter, except for the first of its kind on a short page.
func (n *namer) nextName(t *Term) string {
	letter := cmp.Or(letters[t.op], "t")
	for {
		n.counts[letter]++
		name := letter + strconv.Itoa(n.counts[letter])
		if !n.long && letter != "t" && n.counts[letter] == 1 {
			name = letter
		}
		if !n.taken[name] {
			return name
		}
	}
}
