package algebra

import (
	"slices"
	"strconv"
)

// Indexing is a product with some rows of the identity matrix. So it needs no
// rules of its own, and its transpose, which puts a gradient back among zeros,
// can be written too.

// maxListed is the longest vector that is written element by element.
const maxListed = 6

// Selection returns eye(size)[index], which has so many rows.
func (a *Algebra) Selection(index string, count, size *Term) Array {
	return Whole(a.intern(Term{op: "selection", name: index, args: []*Term{a.Length(size)}, shape: Shape{count, size}}))
}

// Unit returns the one row eye(size)[place], as a matrix.
func (a *Algebra) Unit(place, size *Term) Array {
	if size == nil {
		return Array{a.Number(1), Shape{nil, nil}}
	}
	index := a.Spell(place)
	if fromEnd := a.SumOfSizes(size, a.Neg(a.Length(place))); !size.isCount() && (fromEnd == nil || fromEnd.isCount()) {
		index = "-" + a.Spell(fromEnd)
	}
	return Array{a.intern(Term{op: "selection", name: index, args: []*Term{size}, shape: Shape{size}}), Shape{nil, size}}
}

// Slice is like Selection, for the rows from start up to stop.
func (a *Algebra) Slice(index string, start, stop, size *Term) Array {
	count := a.SumOfSizes(stop, a.Neg(a.Length(start)))
	if count == nil {
		return a.Unit(start, size)
	}
	before, after := a.SumOfSizes(start), a.SumOfSizes(size, a.Neg(a.Length(stop)))
	args := []*Term{a.Length(size), a.Length(before), a.Length(after)}
	return Whole(a.intern(Term{op: "selection", name: index, args: args, shape: Shape{count, size}}))
}

// SumOfSizes returns a length such as d − 1, for a [Shape], or the number 0.
func (a *Algebra) SumOfSizes(sizes ...*Term) *Term {
	var unfolded func(*Term) *Term
	unfolded = func(size *Term) *Term {
		switch {
		case size == nil:
			return a.Number(1)
		case size.isCount():
			return a.Number(size.number)
		case size.op == "size" && len(size.args) > 0:
			return size.args[0]
		case size.op == "*" && len(size.args) == 1:
			return a.Mul(a.Number(size.number), unfolded(size.args[0]))
		}
		return size
	}
	switch sum := a.Add(mapped(sizes, unfolded)...); {
	case sum.is(0) || sum.op == "size":
		return sum
	case sum.op == "number" && sum.number > 0:
		return a.Count(int(sum.number))
	default:
		return a.term("size", nil, sum)
	}
}

// Concatenate joins arrays along an axis.
func (a *Algebra) Concatenate(parts []Array, axis int) Array {
	shape := slices.Clone(parts[0].Shape)
	shape[axis] = a.SumOfSizes(mapped(parts, func(part Array) *Term { return part.Shape[axis] })...)
	return Whole(a.intern(Term{op: "concatenate", args: mapped(parts, a.Fill), number: float64(axis), shape: shape}))
}

func (t *Term) selects() bool {
	return t.op == "selection" || t.op == "T" && t.args[0].op == "selection"
}

// place returns where the one is in a row of the identity matrix. It is not ok for
// any other term, or if that depends on the data's size.
func (t *Term) place() (i int, ok bool) {
	i, err := strconv.Atoi(t.name)
	return i, t.op == "selection" && len(t.shape) == 1 && err == nil && i >= 0
}

// element returns unit @ t if unit picks an element that is known, and otherwise nil.
func (a *Algebra) element(unit, t *Term) *Term {
	i, ok := unit.place()
	if elements := a.elements(t); ok && i < len(elements) {
		return elements[i]
	}
	return nil
}

// List returns the vector of some scalars, or the matrix with some rows.
func (a *Algebra) List(items []Array) Array {
	shape := slices.Concat(Shape{a.Count(len(items))}, items[0].Shape)
	terms := mapped(items, func(item Array) *Term {
		if len(item.Shape) == 1 && item.is(0) && item.Shape[0].isListed() {
			return a.list(slices.Repeat([]*Term{item.Term}, int(item.Shape[0].number)))
		}
		if elements := a.elements(item.Term); elements != nil {
			return a.list(elements)
		}
		return a.Fill(item)
	})
	return Whole(a.term("array", shape, terms...))
}

func (t *Term) isListed() bool { return t.isCount() && t.number <= maxListed }

func (a *Algebra) list(scalars []*Term) *Term {
	return a.term("array", Shape{a.Count(len(scalars))}, scalars...)
}

// elements returns those of a multiple of a list or of a short unit vector, and
// otherwise nil.
func (a *Algebra) elements(t *Term) []*Term {
	if len(t.shape) != 1 || !t.hasFactor("array", "selection") {
		return nil
	}
	scale, vector := a.scalars(t)
	if vector.op == "array" {
		return mapped(vector.args, func(element *Term) *Term { return a.Mul(scale, element) })
	}
	i, ok := vector.place()
	if !ok || !vector.shape[0].isListed() {
		return nil
	}
	elements := slices.Repeat([]*Term{a.Number(0)}, int(vector.shape[0].number))
	elements[i] = scale
	return elements
}

// joinLists returns t + u as one list, or nil.
func (a *Algebra) joinLists(t, u *Term) *Term {
	x, y := a.elements(t), a.elements(u)
	if x == nil || len(x) != len(y) {
		return nil
	}
	for i := range x {
		x[i] = a.Simplify(a.Add(x[i], y[i]))
	}
	return a.list(x)
}
