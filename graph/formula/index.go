package formula

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// A selection is the steps by which an index picks elements from an array.
type selection struct {
	*builder
	picked  *expr
	returns []func(part *expr) *expr // each puts a step's result back among zeros
	repeats bool                     // an element may be picked twice
}

func index(b *builder, args ...*expr) *expr {
	return asBoolean(b.selection(args[0], args[1].items).picked, args[0].boolean)
}

// assign returns x as it is after x[key] = value.
func assign(b *builder, args ...*expr) *expr {
	x, key, value := args[0], args[1].items, args[2]
	if x.boolean {
		panic(b.at.Errorf("this array holds conditions, so NumPy would store only True or False: define it with 1.0 * in front"))
	}
	if mask := maskIn(key, x); mask != nil {
		if !value.isScalar() {
			panic(b.wrongShape(value, "one number"))
		}
		return b.call("where", mask, value, x)
	}
	s := b.selection(x, key)
	if s.repeats {
		panic(b.at.Errorf("this index may name an element twice, and NumPy would keep only the last: add with a product, as in Y.T @ G"))
	}
	if filled, ok := broadcast(s.picked.shape, value.shape); !ok || !filled.fits(s.picked.shape) {
		panic(b.wrongShape(value, "one number, or fit "+s.picked.shape.describe()))
	}
	hit := b.ones(s.picked.shape)
	part := b.apply(op.Mul, hit, value)
	for _, back := range slices.Backward(s.returns) {
		hit, part = back(hit), back(part)
	}
	return b.apply(op.Add, b.apply(op.Keep, b.complement(hit), x), part)
}

// maskIn returns the key if it is a condition on each element of x, and otherwise nil.
func maskIn(key []*expr, x *expr) *expr {
	if len(key) == 1 && key[0].boolean && key[0].shape.fits(x.shape) {
		return key[0]
	}
	return nil
}

func isNewAxis(item *expr) bool { return item.isNone() }

// picksPart reports whether an item of a key is anything but None or a bare colon.
func picksPart(item *expr) bool {
	return !item.isNone() && (item.form != slice || slices.ContainsFunc(item.items, picksPart))
}

func isEllipsis(item *expr) bool { return item.isWord("...") }

func isIndexArray(item *expr) bool { return item.isSequence() || len(item.shape) > 0 }

func countOf(key []*expr, is func(*expr) bool) int {
	return len(key) - len(slices.DeleteFunc(slices.Clone(key), is))
}

// complete returns the key with an item for each axis of x, and the new axes.
func (b *builder) complete(x *expr, key []*expr) []*expr {
	dots := slices.IndexFunc(key, isEllipsis)
	if dots < 0 {
		dots = len(key)
	} else {
		key = slices.Delete(slices.Clone(key), dots, dots+1)
	}
	missing := len(x.shape) - len(key) + countOf(key, isNewAxis)
	if missing < 0 {
		panic(b.shapeErrorf("%s %s, so this is too many indices: give one for each axis", b.quote(x), x.shape.predicate()))
	}
	all := b.sequence(slice, b.none(), b.none(), b.none())
	return slices.Concat(key[:dots], slices.Repeat([]*expr{all}, missing), key[dots:])
}

func (b *builder) selection(x *expr, given []*expr) *selection {
	key := b.complete(x, given)
	b.checkTogether(key)
	if len(x.shape) > 2 { // even an ellipsis that stands for no axis comes between
		b.checkTogether(given)
	}
	s := &selection{builder: b, picked: x}
	if countOf(key, isIndexArray) > 1 {
		first, count := slices.IndexFunc(key, isPlaces), countOf(key, isPlaces)
		s.together(first-countOf(key[:first], isNewAxis), each(key[first:][:count], b.array))
		key = slices.Replace(key, first, first+count, b.sequence(slice, b.none(), b.none(), b.none()))
	}
	var final shape
	axis := 0
	for _, item := range key {
		if isNewAxis(item) {
			final = append(final, unit)
			continue
		}
		s.pick(axis, item)
		if !item.isScalar() {
			final = append(final, s.picked.shape[axis])
		}
		axis++
	}
	s.reshapeTo(final)
	return s
}

// isPlaces reports whether an item of a key is a number or an array of them.
func isPlaces(item *expr) bool { return item.isScalar() || isIndexArray(item) }

// checkTogether refuses a key for which NumPy would move the axis of an array index to the front.
func (b *builder) checkTogether(key []*expr) {
	first, arrays := slices.IndexFunc(key, isPlaces), countOf(key, isIndexArray)
	if arrays == 0 || arrays == 1 && isIndexArray(key[0]) {
		return
	}
	if count := countOf(key, isPlaces); countOf(key[first:][:count], isPlaces) < count {
		panic(b.at.Errorf("NumPy moves axes when None or a slice comes between these indices: index in two steps, as in x[i][:, j]"))
	}
}

func (s *selection) reshapeTo(to shape) {
	from := s.picked.shape
	s.picked = s.reshape(s.picked, to)
	s.returns = append(s.returns, func(part *expr) *expr { return s.reshape(part, from) })
}

func (s *selection) takeAt(axis int, indices []int) {
	length := s.picked.shape[axis]
	s.picked = s.take(s.picked, axis, indices)
	s.returns = append(s.returns, func(part *expr) *expr { return s.spread(part, axis, indices, length) })
}

// pick applies one item of the key.
func (s *selection) pick(axis int, item *expr) {
	length := s.picked.shape[axis]
	switch {
	case item.form == slice:
		if !picksPart(item) {
			return
		}
		if indices := s.sliced(item, length); len(indices) < length.n || !slices.IsSorted(indices) {
			s.takeAt(axis, indices)
		}
	case item.classes:
		s.byClass(axis)
	default:
		indices := s.places(s.array(item), length)
		s.repeats = s.repeats || hasRepeats(indices)
		s.takeAt(axis, indices)
	}
}

func hasRepeats(indices []int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(indices)))) < len(indices)
}

// sliced reads a slice as Python does.
func (s *selection) sliced(item *expr, length size) []int {
	setting := func(i int, fallback int, what string) int {
		if item.items[i].isNone() {
			return fallback
		}
		return s.integer(item.items[i], what)
	}
	step := setting(2, 1, "a slice's step")
	end := array.End * cmp.Compare(step, 0)
	indices := tensors.SliceIndices(length.n, setting(0, -end, "a slice's bound"), setting(1, end, "a slice's bound"), step)
	if len(indices) == 0 {
		panic(s.shapeErrorf("this slice picks none of the %d elements: give it bounds and a step that pick some", length.n))
	}
	return indices
}

// places returns the places on an axis that a number or a vector names.
func (s *selection) places(item *expr, length size) []int {
	switch {
	case item.boolean:
		panic(s.errorAt(item, "a condition would pick a number of elements that changes: write where(condition, x, 0)"))
	case !item.known:
		panic(s.errorAt(item, "an index must be fixed numbers, or y as it is when the target is classes, which using K or Y makes it"))
	case len(item.shape) > 1:
		panic(s.wrongShape(item, "a number or a vector"))
	}
	return each(s.values(item), func(i float64) int {
		if n := float64(length.n); i != math.Trunc(i) || i < -n || i >= n {
			panic(s.shapeErrorf("there is no index %v on an axis of %d: give a whole number from 0 to %d", i, length.n, length.n-1))
		}
		return (int(i) + length.n) % length.n
	})
}

func (s *selection) checkClasses(axis int) {
	if classes := s.oneHot.shape[1]; !s.picked.shape[axis].fits(classes) {
		panic(s.shapeErrorf("y indexes %d classes, and this axis has %s: give it the size K", classes.n, s.picked.shape[axis:][:1].describe(classes)))
	}
}

// byClass picks each row's class, by a product that the machine does tile by tile.
func (s *selection) byClass(axis int) {
	s.checkClasses(axis)
	switch x := s.picked; {
	case len(x.shape) == 1:
		s.picked = s.along(array.Sum, s.apply(op.Keep, s.oneHot, x), 1)
	case len(x.shape) > 2:
		letters := "abcdefghijklmnopqrstuvwxyzABCDEF"[:len(x.shape)]
		subscripts := fmt.Sprintf("'N%c,%s->%sN%s'", letters[axis], letters, letters[:axis], letters[axis+1:])
		s.picked = s.call("einsum", s.word(subscripts), s.sequence(tuple, s.oneHot, x))
	case axis == 0 && x.function == "eye" && x.shape[1].fits(x.shape[0]):
		s.picked = s.oneHot
	case axis == 0:
		s.picked = s.call("@", s.oneHot, x)
	default:
		s.picked = s.transpose(s.call("@", s.oneHot, s.transpose(x)))
	}
	s.repeats = true
}

// together applies several indices to the axes from the given one on, which become one. It picks
// an element for each place in those indices.
func (s *selection) together(axis int, indices []*expr) {
	from := s.picked.shape
	if len(from) == 2 && (indices[0].classes || indices[1].classes) {
		s.ownClasses(indices[0], indices[1])
		return
	}
	var both shape
	for _, index := range indices {
		var ok bool
		if both, ok = broadcast(both, index.shape); !ok {
			panic(s.mismatch("index", indices[0], index))
		}
	}
	merged := from[axis:][:len(indices)]
	s.checkLength(merged.count())
	var places []int
	for i, index := range indices {
		own := s.places(index, merged[i])
		places = append(places, make([]int, both[0].n-len(places))...)
		for k := range places {
			places[k] = places[k]*merged[i].n + own[k%len(own)]
		}
	}
	s.repeats = hasRepeats(places)
	s.reshapeTo(slices.Concat(from[:axis], shape{{n: int(merged.count())}}, from[axis+len(indices):]))
	s.takeAt(axis, places)
	s.reshapeTo(s.picked.shape.with(axis, both[0]))
}

// ownClasses picks, from each row of a matrix, the element for that row's class.
func (s *selection) ownClasses(rows, cols *expr) {
	if rows.classes {
		s.picked = s.transpose(s.picked)
		s.returns = append(s.returns, s.transpose)
		rows, cols = cols, rows
	}
	from := s.picked.shape
	s.checkClasses(1)
	if !from[0].fits(cols.shape[0]) || !s.isEveryRow(rows, from[0]) {
		panic(s.shapeErrorf("y goes only with every row of an N×K matrix, in order: write [arange(N), y]"))
	}
	s.picked = s.along(array.Sum, s.apply(op.Keep, s.oneHot, s.picked), 1)
	s.returns = append(s.returns, func(part *expr) *expr { return s.apply(op.Keep, s.oneHot, s.reshape(part, from.with(1, unit))) })
}

func (s *selection) isEveryRow(rows *expr, length size) bool {
	return rows.text == "arange(N)" || slices.Equal(s.places(rows, length), steps(0, length.n, 1))
}
