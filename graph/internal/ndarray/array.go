// Package ndarray has arrays that behave as NumPy's do, views and writes through them
// included. Their elements are cells of a tape, so all that is done with them can be
// differentiated. What NumPy refuses, this package does too: it panics with an [Error].
package ndarray

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tape"
	"github.com/descent/descent/graph/internal/tensors"
)

// The most elements and axes that an array may have.
const (
	MaxSize = 2_000_000
	MaxAxes = 32
)

// An Error is the exception that NumPy would raise. Its Type is empty for a limit of ours.
type Error struct{ Type, Message string }

func (e Error) Error() string { return e.Message }

func refuse(format string, args ...any) {
	panic(Error{"ValueError", fmt.Sprintf(format, args...)})
}

// A Type says what the elements are. All are held as float64.
type Type uint8

// The types, each of which can hold those before it.
const (
	Bool Type = iota
	Int
	Float
)

// An Array is a view of some memory.
type Array struct {
	Tape  *tape.Tape
	Shape []int
	Type  Type
	Torch bool // it is PyTorch's tensor, whose methods are others than NumPy's
	Lent  bool // it stands for a tensor inside a function of PyTorch's, whose result is laid out by its rules

	memory  []tape.Cell
	offset  int
	strides []int
}

// New returns an array of zeros.
func New(t *tape.Tape, shape []int, of Type) *Array {
	size := checkedSize(shape)
	t.Spend(size)
	return Of(t, make([]tape.Cell, size), shape, of)
}

// Of returns an array whose memory is the given cells, in row-major order.
func Of(t *tape.Tape, cells []tape.Cell, shape []int, of Type) *Array {
	strides, stride := make([]int, len(shape)), 1
	for i, length := range slices.Backward(shape) {
		strides[i], stride = stride, stride*length
	}
	return &Array{Tape: t, Shape: shape, Type: of, memory: cells, strides: strides}
}

func checkedSize(shape []int) int {
	size := 1.0
	for _, length := range shape {
		if length < 0 {
			refuse("the shape %s has a negative length: give lengths of 0 or more", Text(shape))
		}
		size *= float64(max(1, length))
	}
	if size > MaxSize || len(shape) > MaxAxes {
		panic(Error{"", fmt.Sprintf("the shape %s is past the limit of %d numbers and %d axes: use small arrays, which show a slip as well as large ones", Text(shape), MaxSize, MaxAxes)})
	}
	return tensors.Size(shape)
}

// Text writes a shape as Python does.
func Text(shape []int) string {
	lengths := make([]string, len(shape))
	for i, length := range shape {
		lengths[i] = strconv.Itoa(length)
	}
	return "(" + strings.Join(lengths, ", ") + strings.Repeat(",", basic.OneIf(len(shape) == 1)) + ")"
}

// like returns a new array of a's kind.
func (a *Array) like(cells []tape.Cell, shape []int, of Type) *Array {
	b := Of(a.Tape, cells, shape, of)
	b.Torch = a.Torch
	return b
}

// Size returns the number of elements.
func (a *Array) Size() int { return tensors.Size(a.Shape) }

// Strides returns how far apart in memory the elements are, along each axis.
func (a *Array) Strides() []int { return a.strides }

// Shares reports whether a and b are views of the same memory.
func (a *Array) Shares(b *Array) bool {
	return len(a.memory) > 0 && len(b.memory) > 0 && &a.memory[0] == &b.memory[0]
}

// places returns where in memory each element is, in row-major order.
func (a *Array) places() []int {
	size := checkedSize(a.Shape)
	a.Tape.Spend(size + len(a.Shape))
	places := make([]int, size)
	if size == 0 {
		return places
	}
	places[0] = a.offset
	done := 1
	for axis, length := range slices.Backward(a.Shape) {
		for i := done; i < done*length; i++ {
			places[i] = places[i-done] + a.strides[axis]
		}
		done *= length
	}
	return places
}

// Cells returns a copy of the elements, in row-major order.
func (a *Array) Cells() []tape.Cell { return a.cellsAt(a.places()) }

func (a *Array) cellsAt(places []int) []tape.Cell {
	cells := make([]tape.Cell, len(places))
	for i, place := range places {
		cells[i] = a.memory[place]
	}
	return cells
}

// Item returns the first element, which must exist.
func (a *Array) Item() tape.Cell { return a.memory[a.offset] }

// SetCells overwrites the elements, in row-major order.
func (a *Array) SetCells(cells []tape.Cell) {
	for i, place := range a.places() {
		a.memory[place] = cells[i]
	}
}

// Copy returns a copy in row-major order.
func (a *Array) Copy() *Array { return a.like(a.Cells(), a.Shape, a.Type) }

// As returns a copy of another type, whose axes lie in memory as a's do.
func (a *Array) As(of Type) *Array {
	cells := a.Cells()
	switch {
	case of == Bool && a.Type != Bool:
		cells = a.Tape.Map(op.NotEqual, cells, make([]tape.Cell, len(cells)))
	case of == Int && a.Type == Float:
		whole := a.Tape.Map(op.Floor, cells)
		for i, c := range cells {
			whole[i].X = math.Trunc(c.X)
		}
		cells = wholeNumbers(whole)
	}
	return a.like(cells, a.Shape, of).LaidOutAs(a)
}
