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

// Selection returns eye(size)[index], which has the given shape.
func (a *Algebra) Selection(index string, shape Shape) Array {
	size := shape[len(shape)-1]
	return Whole(a.intern(Term{op: "selection", name: index, args: []*Term{a.Length(size)}, shape: shape}))
}

func (t *Term) selects() bool {
	return t.op == "selection" || t.op == "T" && t.args[0].op == "selection"
}

// place returns where the one is in a row of the identity matrix, counted from the
// start. It is not ok for any other term, or if that depends on the data's size.
func (t *Term) place() (i int, ok bool) {
	i, err := strconv.Atoi(t.name)
	if t.op != "selection" || len(t.shape) != 1 || err != nil {
		return 0, false
	}
	if i < 0 && t.shape[0].isCount() {
		i += int(t.shape[0].number)
	}
	return i, i >= 0
}

// element returns unit @ t if unit picks an element that is known, and otherwise nil.
func (a *Algebra) element(unit, t *Term) *Term {
	i, ok := unit.place()
	if elements := a.elements(t); ok && elements != nil {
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
	if len(t.shape) != 1 {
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
