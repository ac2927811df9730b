package ndarray

import (
	"fmt"
	"slices"

	"github.com/descent/descent/graph/internal/tape"
)

// An index has these, ints, and arrays of Int or Bool.
type (
	// A Slice is start:stop:step, with nil for each that is left out.
	Slice [3]*int
	// NewAxis is None.
	NewAxis struct{}
	// Ellipsis stands for as many whole axes as are needed.
	Ellipsis struct{}
)

// In returns what s picks from a sequence of the given length.
func (s Slice) In(length int) (start, step, count int) {
	if step = 1; s[2] != nil {
		step = *s[2]
	}
	if step == 0 {
		refuse("a slice has the step 0: give another")
	}
	bounds, low, high := [2]int{0, length}, 0, length
	if step < 0 {
		bounds, low, high = [2]int{length - 1, -1}, -1, length-1
	}
	for i, bound := range s[:2] {
		switch {
		case bound == nil:
		case *bound < 0:
			bounds[i] = max(*bound+length, low)
		default:
			bounds[i] = min(*bound, high)
		}
	}
	return bounds[0], step, max(0, (bounds[1]-bounds[0]+step-step/max(step, -step))/step)
}

func refuseIndex(format string, args ...any) {
	panic(Error{"IndexError", fmt.Sprintf(format, args...)})
}

// Position returns a place in a sequence of the given length, where -1 is the last.
func Position(i, length int) int {
	if i < -length || i >= length {
		refuseIndex("the index %d is outside a length of %d: the first is 0", i, length)
	}
	return (i + length) % length
}

// Get returns a[index]: a view, unless the index has arrays in it.
func (a *Array) Get(index ...any) *Array {
	v, places, order := a.selection(index)
	if places == nil {
		return v
	}
	return a.like(a.cellsAt(places), v.Shape, a.Type).laidOut(order)
}

// Set does a[index] = value. Where an element is picked twice, the last value stays.
func (a *Array) Set(value *Array, index ...any) {
	places, cells := a.pairs(value, index)
	for i, place := range places {
		a.memory[place] = cells[i]
	}
}

// AddAt adds value to a[index], as often as each element is picked.
func (a *Array) AddAt(value *Array, index ...any) {
	places, cells := a.pairs(value, index)
	for i, place := range places {
		a.memory[place] = a.Tape.Sums([]tape.Cell{a.memory[place], cells[i]}, 1)[0]
		if a.Type == Bool {
			a.memory[place].X = min(1, a.memory[place].X)
		}
	}
}

// pairs returns the places that an index picks, and the value's cell for each.
func (a *Array) pairs(value *Array, index []any) ([]int, []tape.Cell) {
	v, places, _ := a.selection(index)
	if places == nil {
		v.CheckSource(value)
		places = v.places()
	}
	for len(value.Shape) > len(v.Shape) && value.Shape[0] == 1 {
		value = value.Get(0)
	}
	if value.Type > a.Type {
		value = value.As(a.Type)
	}
	return places, value.BroadcastTo(v.Shape).Cells()
}

// selection returns the view that an index picks or, if it has arrays, the shape and
// the places of what it picks, and the order of its axes in memory.
func (a *Array) selection(index []any) (v *Array, places, order []int) {
	spare, advanced := a.spareAxes(index)
	v = a.view(make([]int, 0, len(a.Shape)), make([]int, 0, len(a.Shape)))
	var offsets []*Array // what each array of the index adds to a place
	var items []int      // where in the index those are
	front, axis := 0, 0  // where their axes go, and the next axis of a
	keep := func(count int) {
		v.Shape, v.strides = append(v.Shape, a.Shape[axis:][:count]...), append(v.strides, a.strides[axis:][:count]...)
		axis += count
	}
	for i, item := range index {
		switch item := item.(type) {
		case NewAxis:
			v.Shape, v.strides = append(v.Shape, 1), append(v.strides, 0)
			continue
		case Ellipsis:
			keep(spare)
			continue
		case Slice:
			start, step, count := item.In(a.Shape[axis])
			v.offset += start * a.strides[axis]
			v.Shape, v.strides = append(v.Shape, count), append(v.strides, step*a.strides[axis])
			axis++
			continue
		case int:
			v.offset += Position(item, a.Shape[axis]) * a.strides[axis]
			if axis++; !advanced {
				continue
			}
			if a.Torch { // which takes plain numbers first, so they neither join nor part the arrays
				for j := range items {
					items[j]++
				}
				continue
			}
		case *Array:
			offsets = append(offsets, a.offsets(item, axis))
			axis += axesTaken(item)
		}
		front, items = len(v.Shape), append(items, i)
	}
	keep(len(a.Shape) - axis)
	if checkedSize(v.Shape); !advanced {
		return v, nil, nil
	}
	if items[len(items)-1]-items[0] >= len(items) { // they are not side by side
		front = 0
	}
	moved, places := v.displaced(offsets, front)
	return moved, places, moved.pickedOrder(front, len(moved.Shape)-len(v.Shape))
}

func axesTaken(item any) int {
	switch item := item.(type) {
	case NewAxis, Ellipsis:
		return 0
	case *Array:
		if item.Type == Bool {
			return len(item.Shape)
		}
	}
	return 1
}

// spareAxes returns the number of axes that an index says nothing of, and whether it has arrays.
func (a *Array) spareAxes(index []any) (spare int, advanced bool) {
	a.Tape.Spend(len(index) + len(a.Shape))
	spare = len(a.Shape)
	for i, item := range index {
		_, isArray := item.(*Array)
		spare, advanced = spare-axesTaken(item), advanced || isArray
		if item == (Ellipsis{}) && slices.Contains(index[:i], item) {
			refuseIndex("the index has ... twice: keep one")
		}
	}
	if spare < 0 {
		refuseIndex("the index is for %d axes, and the array has the shape %s: give fewer", len(a.Shape)-spare, Text(a.Shape))
	}
	return spare, advanced
}

// offsets returns how far in memory each element that an array picks is from the start of an axis.
func (a *Array) offsets(picks *Array, axis int) *Array {
	cells := picks.Cells()
	if picks.Type == Float && len(cells) > 0 {
		refuseIndex("an index holds floats: make them whole numbers with .astype(int)")
	}
	if picks.Type != Bool {
		for i, c := range cells {
			cells[i].X = float64(Position(int(c.X), a.Shape[axis]) * a.strides[axis])
		}
		return Of(a.Tape, cells, picks.Shape, Int)
	}
	covered := a.view(a.Shape[axis:][:len(picks.Shape)], a.strides[axis:])
	if !slices.Equal(covered.Shape, picks.Shape) {
		refuseIndex("a mask of the shape %s cannot pick from the shape %s: give it the same", Text(picks.Shape), Text(covered.Shape))
	}
	var chosen []tape.Cell
	for i, place := range covered.places() {
		if cells[i].X != 0 {
			chosen = append(chosen, tape.Cell{X: float64(place - a.offset)})
		}
	}
	return Of(a.Tape, chosen, []int{len(chosen)}, Int)
}

// displaced returns the shape and the places of a, moved by each sum of the offsets. Their
// axes come before the given one.
func (a *Array) displaced(offsets []*Array, axis int) (*Array, []int) {
	picked := Broadcast(offsets...)
	v := a.view(slices.Insert(a.Shape, axis, picked...), slices.Insert(a.strides, axis, make([]int, len(picked))...))
	places := v.places()
	for _, o := range offsets {
		o = o.BroadcastTo(picked)
		for i, c := range o.view(v.Shape, slices.Concat(make([]int, axis), o.strides, make([]int, len(v.Shape)-axis-len(picked)))).Cells() {
			places[i] += int(c.X)
		}
	}
	return v, places
}
