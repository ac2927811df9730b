// Package algebra simplifies array expressions as they are built, and prints
// them as NumPy.
//
// Terms broadcast as NumPy's arrays do, and simplifying may shrink a shape, as
// when x − x becomes 0. So call [Algebra.Fill] on the argument of any operation
// that does not work element by element.
package algebra

import (
	"fmt"
	"slices"
	"strings"
)

// A Shape holds the length of each axis, with nil for an axis that broadcasts.
type Shape []*Term

// AllAxes is the axis of a reduction to one number.
const AllAxes = -1

// A Term is an expression. Equal terms of one Algebra are the same pointer.
type Term struct {
	op      string // an operator, or the name of a variable or a function
	args    []*Term
	powers  []float64 // of a product's args
	number  float64   // a number's value, a product's coefficient, or a reduction's axis
	shape   Shape
	id      int
	weight  float64 // the count of its terms when written in full
	fragile bool    // it may be NaN or infinite, though its variables are finite
}

// An Algebra makes terms. The zero value is ready to use.
type Algebra struct {
	terms map[string]*Term
	names map[string]bool // of the variables
}

// intern returns the one term that equals t. Sums and products keep the order
// in which they were first seen, which is the author's.
func (a *Algebra) intern(t Term) *Term {
	parts := make([]string, len(t.args))
	t.weight = 1
	for i, arg := range t.args {
		parts[i] = fmt.Sprint(arg.id)
		if t.op == "*" {
			parts[i] += fmt.Sprint("^", t.powers[i])
		}
		t.weight += arg.weight
		t.fragile = t.fragile || arg.fragile
	}
	if t.op == "+" || t.op == "*" {
		slices.Sort(parts)
	}
	key := fmt.Sprintf("%q %v %s", t.op, t.number, strings.Join(parts, " "))
	if a.terms == nil {
		a.terms, a.names = map[string]*Term{}, map[string]bool{}
	}
	if a.terms[key] == nil {
		t.id = len(a.terms)
		a.terms[key] = &t
	}
	if name, ok := strings.CutPrefix(t.op, variableMark); ok {
		a.names[name] = true
	}
	return a.terms[key]
}

// The ops of terms without arguments begin with a mark that no function has.
const (
	numberOp     = "#"
	variableMark = "$"
)

// Number returns a constant.
func (a *Algebra) Number(x float64) *Term {
	if x == 0 {
		x = 0 // not −0
	}
	return a.intern(Term{op: numberOp, number: x})
}

// Variable returns an array that is known only by its name.
func (a *Algebra) Variable(name string, shape Shape) *Term {
	return a.intern(Term{op: variableMark + name, shape: shape})
}

// Call returns a function of which nothing is known but the shape of its result.
func (a *Algebra) Call(name string, shape Shape, args ...*Term) *Term {
	return a.intern(Term{op: name, args: args, shape: shape})
}

// Apply returns a function that works element by element.
func (a *Algebra) Apply(name string, args ...*Term) *Term {
	if name == "log" {
		if t := a.logSumExp(args[0]); t != nil {
			return t
		}
	}
	fragile := slices.Contains([]string{"log", "log2", "log1p", "exp", "expm1", "**"}, name)
	return a.intern(Term{op: name, args: args, shape: spanned(args), fragile: fragile})
}

// Scalar reports whether t is one number.
func (t *Term) Scalar() bool { return len(t.shape) == 0 }

func (t *Term) is(x float64) bool { return t.op == numberOp && t.number == x }

// isSize reports whether t is a scalar variable that stands for a length.
func (t *Term) isSize() bool { return t.op == variableMark+"N" || t.op == variableMark+"d" }

func spanned(terms []*Term) (s Shape) {
	for _, t := range terms {
		s = Broadcast(s, t.shape)
	}
	return s
}

// Broadcast returns the shape of an operation on each element of a and b.
func Broadcast(a, b Shape) Shape {
	if len(a) < len(b) {
		a, b = b, a
	}
	s := slices.Clone(a)
	for i, size := range b {
		if at := len(a) - len(b) + i; s[at] == nil {
			s[at] = size
		}
	}
	return s
}
