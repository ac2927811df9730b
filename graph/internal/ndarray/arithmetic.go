package ndarray

import (
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tape"
	"github.com/descent/descent/graph/internal/tensors"
)

// Comparisons are the kinds whose results are of type Bool.
var Comparisons = []*op.Kind{op.Less, op.LessEqual, op.Greater, op.GreaterEqual, op.Equal, op.NotEqual}

// closed are the kinds whose results have their operands' type.
var closed = []*op.Kind{op.Add, op.Sub, op.Mul, op.Neg, op.Pow, op.Abs, op.Sign, op.Floor, op.Ceil, op.Maximum, op.Minimum}

// Map applies a kind to each element, and broadcasts the operands.
func Map(kind *op.Kind, operands ...*Array) *Array {
	a, b := operands[0], operands[len(operands)-1]
	of := max(a.Type, b.Type)
	switch {
	case slices.Contains(Comparisons, kind):
		of = Bool
	case !slices.Contains(closed, kind):
		of = Float
	case of == Bool && (kind == op.Sub || kind == op.Neg):
		panic(Error{"TypeError", "conditions cannot be subtracted or negated: multiply them by 1.0 first"})
	case of == Bool && kind == op.Add:
		kind = op.Maximum // NumPy takes it for "or"
	case kind == op.Pow:
		of = max(Int, of)
	}
	operands = together(operands...)
	cells := make([][]tape.Cell, len(operands))
	for i, x := range operands {
		cells[i] = x.Cells()
	}
	if of == Int && kind == op.Pow && slices.ContainsFunc(cells[1], func(c tape.Cell) bool { return c.X < 0 }) {
		panic(Error{"", "whole numbers cannot be raised to a negative whole power: make either a float"})
	}
	result := Of(a.Tape, a.Tape.Map(kind, cells...), operands[0].Shape, of)
	if result.Torch = a.Torch || b.Torch; of == Int {
		wholeNumbers(result.memory)
	}
	return result.laidOut(order(operands...))
}

// together returns the arrays, each broadcast to the shape of them all.
func together(arrays ...*Array) []*Array {
	shape, all := Broadcast(arrays...), make([]*Array, len(arrays))
	for i, a := range arrays {
		all[i] = a.BroadcastTo(shape)
	}
	return all
}

// wholeNumbers refuses cells that an int cannot hold here, and makes -0 into 0.
func wholeNumbers(cells []tape.Cell) []tape.Cell {
	for i, c := range cells {
		if !(math.Abs(c.X) < MaxInt) {
			panic(ErrLargeInt)
		}
		cells[i].X += 0
	}
	return cells
}

// DivMod returns a // b and a % b. To floor a / b is not enough, since that is rounded: 1 // 0.1 is 9.
func DivMod(a, b *Array) (quotient, remainder *Array) {
	quotient = Map(op.Floor, Map(op.Div, a, b))
	quotient.Type = max(Int, a.Type, b.Type)
	both := together(a, b)
	cells, rests, divisors := quotient.Cells(), both[0].Cells(), both[1].Cells()
	exact := make([]float64, len(cells))
	for i, c := range rests {
		y := divisors[i].X
		exact[i] = math.Mod(c.X, y)
		switch cells[i].X = math.Round((c.X-exact[i])/y) + 0; {
		case y == 0 && quotient.Type == Int:
			cells[i].X, exact[i] = 0, 0
		case y == 0:
			cells[i].X = c.X / y
		case exact[i] != 0 && exact[i] < 0 != (y < 0):
			cells[i].X, exact[i] = cells[i].X-1, exact[i]+y
		}
	}
	rests = a.Tape.Map(op.Sub, rests, a.Tape.Map(op.Mul, divisors, cells))
	for i := range rests {
		rests[i].X = exact[i] + 0
	}
	quotient.SetCells(cells)
	return quotient, quotient.like(rests, quotient.Shape, quotient.Type).LaidOutAs(quotient)
}

// MaxInt is the largest whole number that a cell holds exactly.
const MaxInt = 1 << 53

// ErrLargeInt refuses a whole number past [MaxInt].
var ErrLargeInt = Error{"", "a whole number is NaN or has passed the limit of 2**53: keep it a float"}

// Where picks from a where the condition holds, and elsewhere from b.
func Where(condition, a, b *Array) *Array {
	all := together(condition, a, b)
	cells, others := all[1].Cells(), all[2].Cells()
	for i, c := range all[0].Cells() {
		if c.X == 0 {
			cells[i] = others[i]
		}
	}
	return a.like(cells, all[0].Shape, max(a.Type, b.Type)).laidOut(order(all...))
}

// Concatenate joins arrays along an axis that they have.
func Concatenate(parts []*Array, axis int) *Array {
	if len(parts) == 0 {
		refuse("there are no arrays to join: give at least one")
	}
	first := parts[0]
	axis = Axis(axis, len(first.Shape))
	length, of := 0, Bool
	for _, p := range parts {
		if len(p.Shape) != len(first.Shape) || !slices.Equal(tensors.With(p.Shape, axis, 0), tensors.With(first.Shape, axis, 0)) {
			refuse("the shapes %s and %s cannot be joined along axis %d: all their other lengths must be the same", Text(first.Shape), Text(p.Shape), axis)
		}
		length, of = length+p.Shape[axis], max(of, p.Type)
	}
	whole := New(first.Tape, tensors.With(first.Shape, axis, length), of)
	rest := whole.view(nil, whole.strides)
	for _, p := range parts {
		rest.Shape = p.Shape
		rest.SetCells(p.Cells())
		rest.offset += p.Shape[axis] * rest.strides[axis]
	}
	return whole.laidOut(order(parts...))
}

// rows returns the cells with some axes last, and the shape of the other axes.
func (a *Array) rows(axes []int) (cells []tape.Cell, shape []int) {
	axes = a.axes(axes)
	return a.Transpose(append(tensors.Without(basic.Range(0, len(a.Shape)), axes), axes...)).Cells(), tensors.Without(a.Shape, axes)
}

// without returns a view of a without some axes, as the model for the layout of a reduction.
func (a *Array) without(axes []int) *Array {
	axes = a.axes(axes)
	return a.view(tensors.Without(a.Shape, axes), tensors.Without(a.strides, axes))
}

// Sum adds up along some axes.
func (a *Array) Sum(axes []int) *Array {
	cells, shape := a.rows(axes)
	sums := a.like(a.Tape.Sums(cells, tensors.Size(shape)), shape, max(Int, a.Type))
	if sums.Type == Int {
		wholeNumbers(sums.memory)
	}
	return sums.LaidOutAs(a.without(axes))
}

// Best returns the largest element along some axes, or for a sign of -1 the smallest, and
// its place among them. The first wins a tie, and NaN wins over any number.
func (a *Array) Best(axes []int, sign float64) (values, places *Array) {
	cells, shape := a.rows(axes)
	values, places = New(a.Tape, shape, a.Type), New(a.Tape, shape, Int)
	if len(cells) == 0 && values.Size() > 0 {
		refuse("an empty array has no largest or smallest element: check the index that made it")
	}
	for row := range values.memory {
		length, best := len(cells)/len(values.memory), 0
		line := cells[row*length:][:length]
		for i, c := range line {
			if !math.IsNaN(line[best].X) && !(sign*c.X <= sign*line[best].X) {
				best = i
			}
		}
		values.memory[row], places.memory[row].X = line[best], float64(best)
	}
	return values.LaidOutAs(a.without(axes)), places
}
