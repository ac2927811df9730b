package formula

import (
	"math"
	"slices"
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
	part := b.apply(times, hit, value)
	for _, back := range slices.Backward(s.returns) {
		hit, part = back(hit), back(part)
	}
	return b.apply(plus, b.apply(keep, b.complement(hit), x), part)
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

func (b *builder) selection(x *expr, key []*expr) *selection {
	key = b.complete(x, key)
	own := slices.DeleteFunc(slices.Clone(key), isNewAxis)
	arrays := countOf(own, isIndexArray)
	if arrays > 0 && len(own) == 2 && isNewAxis(key[slices.Index(key, own[0])+1]) {
		panic(b.at.Errorf("NumPy moves axes when None comes between these indices: index first, and then add [:, None]"))
	}

	s := &selection{builder: b, picked: x}
	if arrays == 2 {
		s.pairs(b.array(own[0]), b.array(own[1]))
		key = slices.Delete(key, slices.Index(key, own[0]), slices.Index(key, own[0])+1)
	}
	var final shape
	axis := 0
	for _, item := range key {
		if isNewAxis(item) {
			final = append(final, unit)
			continue
		}
		if arrays < 2 {
			s.along(axis, item)
		}
		if !item.isScalar() {
			final = append(final, s.picked.shape[axis])
		}
		axis++
	}
	s.reshapeTo(final)
	return s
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

// along applies one item of the key.
func (s *selection) along(axis int, item *expr) {
	length := s.picked.shape[axis]
	switch {
	case item.form == slice:
		start, count, step := s.bounds(item, length)
		if count < length.n || step < 0 {
			s.takeAt(axis, steps(start, count, step))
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

// bounds reads a slice as Python does.
func (s *selection) bounds(item *expr, length size) (start, count, step int) {
	step, n := 1, length.n
	if !item.items[2].isNone() {
		step = s.integer(item.items[2], "a slice's step")
	}
	least, most := 0, n
	ends := [2]int{least, most}
	if step < 0 {
		least, most = -1, n-1
		ends = [2]int{most, least}
	}
	for i, end := range item.items[:2] {
		if end.isNone() {
			continue
		}
		ends[i] = s.integer(end, "a slice's bound")
		if ends[i] < 0 {
			ends[i] += n
		}
		ends[i] = max(least, min(ends[i], most))
	}
	picks := math.Ceil(float64(ends[1]-ends[0]) / float64(step))
	if step == 0 || picks < 1 {
		panic(s.shapeErrorf("this slice picks none of the %d elements: give it bounds and a step that pick some", n))
	}
	return ends[0], int(picks), step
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
		s.picked = total(s.builder, s.apply(keep, s.oneHot, x), 1)
	case axis == 0 && x.function == "eye" && x.shape[1].fits(x.shape[0]):
		s.picked = s.oneHot
	case axis == 0:
		s.picked = s.call("@", s.oneHot, x)
	default:
		s.picked = s.transpose(s.call("@", s.oneHot, s.transpose(x)))
	}
	s.repeats = true
}

// pairs picks the element of a matrix at each row and column given.
func (s *selection) pairs(rows, cols *expr) {
	if rows.classes {
		s.picked = s.transpose(s.picked)
		s.returns = append(s.returns, s.transpose)
		rows, cols = cols, rows
	}
	from := s.picked.shape
	if cols.classes {
		s.checkClasses(1)
		if !from[0].fits(cols.shape[0]) || !s.isEveryRow(rows, from[0]) {
			panic(s.shapeErrorf("y goes only with every row of an N×K matrix, in order: write [arange(N), y]"))
		}
		s.picked = total(s.builder, s.apply(keep, s.oneHot, s.picked), 1)
		s.returns = append(s.returns, func(part *expr) *expr { return s.apply(keep, s.oneHot, s.reshape(part, from.with(1, unit))) })
		return
	}
	i, j := s.places(rows, from[0]), s.places(cols, from[1])
	both, ok := broadcast(rows.shape, cols.shape)
	if !ok {
		panic(s.mismatch("index", rows, cols))
	}
	places := make([]int, both[0].n)
	for k := range places {
		places[k] = i[k%len(i)]*from[1].n + j[k%len(j)]
	}
	s.repeats = hasRepeats(places)
	s.checkLength(from.count())
	s.reshapeTo(shape{{n: from[0].n * from[1].n}})
	s.takeAt(0, places)
	s.reshapeTo(both)
}

func (s *selection) isEveryRow(rows *expr, length size) bool {
	return rows.text == "arange(N)" || slices.Equal(s.places(rows, length), steps(0, length.n, 1))
}
