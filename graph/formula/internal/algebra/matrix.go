package algebra

import "slices"

// MatMul returns x @ y.
func (a *Algebra) MatMul(x, y Array) Array {
	x, y = a.bare(x), a.bare(y)
	if column, row, ok := a.rankOne(x); ok {
		return a.Outer(column, a.MatMul(row, y))
	}
	if column, row, ok := a.rankOne(y); ok {
		return a.Outer(a.MatMul(x, column), row)
	}
	switch {
	case len(x.Shape) == 1 && len(y.Shape) == 2:
		return a.MatMul(a.Transpose(y), x)
	case len(y.Shape) == 1 && !y.runsAlong(0, 1):
		sum := a.Sum(x, len(x.Shape)-1)
		return Array{a.Mul(a.total(Whole(y.Term), AllAxes), sum.Term), sum.Shape}
	case len(x.Shape) == 1 && !x.runsAlong(0, 1):
		return a.MatMul(y, x)
	}
	shape := slices.Concat(x.Shape[:len(x.Shape)-1], y.Shape[1:])
	scaleX, left := a.scalars(a.Fill(x))
	scaleY, right := a.scalars(a.Fill(y))
	return Array{a.Mul(scaleX, scaleY, a.matMul(left, right, shape)), shape}
}

func (a *Algebra) matMul(x, y *Term, shape Shape) *Term {
	switch {
	case x.op == "eye":
		return y
	case y.op == "eye":
		return x
	case x.op == "diag" && y.op == "diag":
		return a.Diag(Array{a.Mul(x.args[0], y.args[0]), shape[:1]}).Term
	case x.op == "diag" && len(shape) == 1:
		return a.Mul(x.args[0], y)
	case len(shape) > 0:
		return a.regrouped(x, y, shape)
	}
	if t := a.element(x, y); t != nil {
		return t
	}
	if t := a.element(y, x); t != nil {
		return t
	}
	return a.term("dot", nil, x, y)
}

// regrouped returns x @ y, with the brackets of a product of three where they were first seen.
func (a *Algebra) regrouped(x, y *Term, shape Shape) *Term {
	find := func(x, y *Term) *Term {
		if x == nil || y == nil {
			return nil
		}
		return a.terms[(&Term{op: "@", args: []*Term{x, y}}).key()]
	}
	known := find(x, y)
	if known == nil && x.op == "@" {
		known = find(x.args[0], find(x.args[1], y))
	}
	if known == nil && y.op == "@" {
		known = find(find(x, y.args[0]), y.args[1])
	}
	if known == nil {
		return a.term("@", shape, x, y)
	}
	return known
}

// rankOne returns the two vectors whose outer product is x, if it is one.
func (a *Algebra) rankOne(x Array) (column, row Array, ok bool) {
	if len(x.Shape) != 2 {
		return column, row, false
	}
	across, down := a.separate(x.Term, func(t *Term) bool { return !t.runsAlong(0, 2) })
	if !x.runsAlong(0, 2) {
		across, down = x.Term, a.Number(1)
	}
	if down.runsAlong(1, 2) || across.product().hasMask() && down.fragile {
		return column, row, false
	}
	return Array{a.ravel(down), x.Shape[:1]}, Array{a.ravel(across), x.Shape[1:]}, true
}

// Outer returns the outer product of two vectors, either of which may be a scalar.
func (a *Algebra) Outer(x, y Array) Array {
	shape := slices.Concat(x.Shape, y.Shape)
	if len(shape) == 2 {
		x = a.Insert(x, 1)
	}
	return Array{a.Mul(x.Term, y.Term), shape}
}

// Eye returns the identity matrix.
func (a *Algebra) Eye(size *Term) Array {
	if size == nil {
		return Array{a.Number(1), Shape{nil, nil}}
	}
	return Whole(a.term("eye", Shape{size, size}, size))
}

// Diag returns the matrix that has a vector on its diagonal.
func (a *Algebra) Diag(vector Array) Array {
	size := vector.Shape[0]
	scale, t := a.scalars(a.bare(vector).Term)
	if size == nil || !t.runsAlong(0, 1) {
		return Array{a.Mul(scale, t, a.Eye(size).Term), Shape{size, size}}
	}
	return Array{a.Mul(scale, a.term("diag", Shape{size, size}, t)), Shape{size, size}}
}

// Inverse returns the inverse of a matrix.
func (a *Algebra) Inverse(x Array) Array { return a.inverse(x, "") }

// Solve returns inv(x) @ y, which is printed as solve(x, y).
func (a *Algebra) Solve(x, y Array) Array { return a.MatMul(a.inverse(x, "solve"), y) }

func (a *Algebra) inverse(x Array, spelling string) Array {
	return Whole(a.intern(Term{op: "inv", name: spelling, args: []*Term{a.Fill(x)}, shape: x.Shape, fragile: true}))
}

// OfMatrix returns a number that depends on a whole matrix: det, logdet or detsign.
func (a *Algebra) OfMatrix(function string, x Array) *Term {
	return a.intern(Term{op: function, args: []*Term{a.Fill(x)}, fragile: true})
}

// joinLinear returns t + u with a linear map that both apply moved outside, as
// in X.T @ (a + b), or nil if they share none.
func (a *Algebra) joinLinear(t, u *Term) *Term {
	if !a.searches() || !t.hasFactor("@", "diag") || !u.hasFactor("@", "diag") {
		return nil
	}
	scaleT, x := a.scalars(t)
	scaleU, y := a.scalars(u)
	if x.op != y.op || x.op != "@" && x.op != "diag" {
		return nil
	}
	both := func(i int) Array {
		sum := a.Add(a.Mul(scaleT, x.args[i]), a.Mul(scaleU, y.args[i]))
		return Array{a.Simplify(sum), x.args[i].shape}
	}
	indexes := func(i int) bool { // x[1:] - x[:-1] reads best as it is
		return (x.args[i].selects() || y.args[i].selects()) && !x.args[1-i].selects()
	}
	switch {
	case !slices.Equal(x.shape, y.shape) || t.product().hasMask() || u.product().hasMask():
		return nil
	case x.op == "diag":
		return a.Diag(both(0)).Term
	case x.args[0] == y.args[0] && !indexes(1):
		return a.MatMul(Whole(x.args[0]), both(1)).Term
	case x.args[1] == y.args[1] && !indexes(0):
		return a.MatMul(both(0), Whole(x.args[1])).Term
	}
	return nil
}
