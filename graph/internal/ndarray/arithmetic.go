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
var closed = []*op.Kind{op.Add, op.Sub, op.Mul, op.Neg, op.Pow, op.Abs, op.Sign, op.Maximum, op.Minimum}

// Map applies a kind to each element, and broadcasts the operands.
func Map(kind *op.Kind, operands ...*Array) *Array {
	a, b := operands[0], operands[len(operands)-1]
	shape, of := Broadcast(operands...), max(a.Type, b.Type)
	switch {
	case slices.Contains(Comparisons, kind):
		of = Bool
	case !slices.Contains(closed, kind):
		of = Float
	case of == Bool && (kind == op.Sub || kind == op.Neg):
		panic(Error{"TypeError", "conditions cannot be subtracted or negated: multiply them by 1.0 first"})
	case of == Bool && kind == op.Add:
		kind = op.Maximum // NumPy takes it for "or"
	}
	cells := make([][]tape.Cell, len(operands))
	for i, x := range operands {
		cells[i] = x.BroadcastTo(shape).Cells()
	}
	if of == Int && kind == op.Pow && slices.ContainsFunc(cells[1], func(c tape.Cell) bool { return c.X < 0 }) {
		refuse("whole numbers cannot be raised to a negative whole power: make either a float")
	}
	result := Of(a.Tape, a.Tape.Map(kind, cells...), shape, of)
	result.Torch = a.Torch || b.Torch
	if of == Int && slices.ContainsFunc(result.memory, func(c tape.Cell) bool { return math.Abs(c.X) > MaxInt }) {
		panic(ErrLargeInt)
	}
	if a.Size() < b.Size() {
		a, b = b, a
	}
	if len(shape) > 1 && slices.Equal(a.Shape, shape) && (b.Size() < a.Size() || slices.Equal(a.strides, b.strides)) {
		return result.LaidOutAs(a)
	}
	return result
}

// MaxInt is the largest whole number that a cell holds exactly.
const MaxInt = 1 << 53

// ErrLargeInt refuses a whole number past [MaxInt].
var ErrLargeInt = Error{"", "a whole number has passed the limit of 2**53: make it a float"}

// Where picks from a where the condition holds, and elsewhere from b.
func Where(condition, a, b *Array) *Array {
	shape := Broadcast(condition, a, b)
	cells, others := a.BroadcastTo(shape).Cells(), b.BroadcastTo(shape).Cells()
	for i, c := range condition.BroadcastTo(shape).Cells() {
		if c.X == 0 {
			cells[i] = others[i]
		}
	}
	return a.like(cells, shape, max(a.Type, b.Type))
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
	return whole
}

// rows returns the cells with some axes last, and the shape of the other axes.
func (a *Array) rows(axes []int) (cells []tape.Cell, shape []int) {
	axes = a.axes(axes)
	return a.Transpose(append(tensors.Without(basic.Range(0, len(a.Shape)), axes), axes...)).Cells(), tensors.Without(a.Shape, axes)
}

// Sum adds up along some axes.
func (a *Array) Sum(axes []int) *Array {
	cells, shape := a.rows(axes)
	return a.like(a.Tape.Sums(cells, tensors.Size(shape)), shape, max(Int, a.Type))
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
	return values, places
}
