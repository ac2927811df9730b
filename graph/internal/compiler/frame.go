package compiler

import (
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A frame is a list of kernel calls for one thread.
type frame[T kernel.Float] struct {
	instructions []instruction[T]
	tiled        []window[T] // these move with each tile
	fixed        []window[T] // and these only between chunks
	err          error
}

// An instruction is a kernel call, with the loops that go around it.
type instruction[T kernel.Float] struct {
	routine routine
	form    kernel.Form
	op      *kernel.Op
	c, a, b kernel.Dense[T]
	bias    kernel.Dense[T] // a column that a product starts from, if it has rows
	series  kernel.Series   // a second loop that a product sums over
	outer   nest
	along   loop // the loop that a striding call takes over,
	index   loop // and the one that its ids steer, if it has any
	folder  *Folder
}

// A window aims one matrix of an instruction at each tile in turn, or at memory that
// may have moved.
type window[T kernel.Float] struct {
	data, memory *[]T
	offset, step int
}

func (in *instruction[T]) matrices() [slots + 1]*kernel.Dense[T] {
	return [...]*kernel.Dense[T]{&in.c, &in.a, &in.b, &in.bias}
}

func aim[T kernel.Float](windows []window[T], tile int) {
	for i := range windows {
		w := &windows[i]
		*w.data = (*w.memory)[w.offset+tile*w.step:]
	}
}

// run computes one tile.
func (f *frame[T]) run(tile int) {
	aim(f.tiled, tile)
	for i := range f.instructions {
		if in := &f.instructions[i]; len(in.outer) == 0 {
			f.call(in, in.form)
		} else {
			f.repeat(in, in.outer, in.form)
		}
	}
}

// runOnce runs a frame that has no tiles.
func (f *frame[T]) runOnce() error {
	aim(f.fixed, 0)
	f.run(0)
	return f.fault()
}

// fault returns what has gone wrong since it was last asked.
func (f *frame[T]) fault() error {
	err := f.err
	if err != nil {
		f.err = nil
	}
	return err
}

func (f *frame[T]) repeat(in *instruction[T], loops nest, form kernel.Form) {
	l, c, a, b := &loops[0], in.c.Data, in.a.Data, in.b.Data
	first, end := 0, l.size
	if l.indexed {
		id, ok := indexOf(b[0], l.size)
		if !ok {
			f.err = BadID(float64(b[0]), l.size)
			return
		}
		first, end = id, id+1
	}
	for i := first; i < end; i++ {
		in.c.Data, in.a.Data, in.b.Data = c[i*l.stride[result]:], a[i*l.stride[left]:], b[i*l.stride[right]:]
		if len(loops) == 1 {
			f.call(in, form)
		} else {
			f.repeat(in, loops[1:], form)
		}
		if l.stride[result] == 0 {
			form |= kernel.Add
		}
	}
	in.c.Data, in.a.Data, in.b.Data = c, a, b
}

// indexOf returns the index that an id stands for, and whether it is one of so many.
func indexOf[T kernel.Float](id T, places int) (index int, ok bool) {
	index = int(id)
	return index, T(index) == id && uint(index) < uint(places)
}

// stride moves one number at a time.
func (f *frame[T]) stride(in *instruction[T], adds bool) {
	c, a, ids := in.c.Data, in.a.Data, in.b.Data
	along, index := in.along, in.index
	for j := range along.size {
		to, from := j*along.stride[result], j*along.stride[left]
		if index.indexed {
			id, ok := indexOf(ids[j*along.stride[right]], index.size)
			if !ok {
				f.err = BadID(float64(ids[j*along.stride[right]]), index.size)
				return
			}
			to, from = to+id*index.stride[result], from+id*index.stride[left]
		}
		if adds {
			c[to] += a[from]
		} else {
			c[to] = a[from]
		}
	}
}

func (f *frame[T]) call(in *instruction[T], form kernel.Form) {
	switch c, a, b := &in.c, &in.a, &in.b; in.routine {
	case applying:
		kernel.Apply(in.op, c, a, b)
	case combining:
		kernel.Apply(in.op, c, c, a)
	case copying:
		if c.Cols == 1 && c.Rows == a.Rows {
			copy(c.Data[:c.Rows], a.Data)
			return
		}
		kernel.Apply(kernel.Copy, c, a, a)
	case striding:
		f.stride(in, in.form&kernel.Add != 0)
	case transposing:
		kernel.Transpose(c, a)
	case maximising:
		kernel.ColumnMax(c.Data[:a.Cols], a)
	case multiplying:
		if in.bias.Rows > 0 || in.series.Count > 1 {
			kernel.SumProducts(c, a, b, &in.bias, in.series, form)
		} else {
			kernel.Product(c, a, b, form)
		}
	case dotting:
		if form&kernel.Add == 0 {
			for j := range c.Cols {
				clear(c.Col(j))
			}
		}
		kernel.DotsAdd(c, a, b)
	case folding:
		in.folder.Add(any(c).(*kernel.Matrix).Data[:c.Rows], any(a).(*kernel.Matrix), any(b).(*kernel.Matrix))
	}
}

// newInstruction returns the instruction for a term with the given loops, and the
// slot that each of its matrices shows. They have yet to be given memory.
func newInstruction[T kernel.Float](t *term, loops nest, lanes int) (in instruction[T], shows [slots]int) {
	c := callFor(t, loops, lanes)
	in = instruction[T]{routine: c.routine, form: c.form, op: t.op, folder: t.folder, outer: c.around(loops)}
	if t.adds {
		in.form |= kernel.Add
	}
	a, b := left, right
	if c.swapped {
		a, b = b, a
	}
	for i, l := range in.outer {
		in.outer[i].stride = [...]int{l.stride[result], l.stride[a], l.stride[b]}
	}
	matrix := func(slot int, down, across loop) kernel.Dense[T] {
		if across.size == 1 {
			across.stride[slot] = down.size
		}
		return kernel.Dense[T]{Rows: down.size, Cols: across.size, Stride: across.stride[slot]}
	}
	repeated := func(slot int, down, across loop) kernel.Dense[T] {
		for _, l := range []*loop{&down, &across} {
			if l.stride[slot] == 0 {
				l.size = 1
			}
		}
		return matrix(slot, down, across)
	}
	rows, cols, depth := loops.at(c.rows), loops.at(c.cols), loops.at(c.depth)
	in.c = matrix(result, rows, cols)
	switch c.routine {
	case applying, combining, copying, striding:
		in.a, in.b = repeated(a, rows, cols), repeated(b, rows, cols)
		in.along, in.index = cols, depth
	case transposing:
		in.a = matrix(a, cols, rows)
	case maximising, dotting, folding:
		in.a, in.b = matrix(a, depth, rows), matrix(b, depth, cols)
	case multiplying:
		in.a, in.b = matrix(a, rows, depth), matrix(b, depth, cols)
		if c.form&kernel.TransposeB != 0 {
			in.b = matrix(b, cols, depth)
		}
		in.takeSeries()
	}
	if c.routine == folding {
		in.c = matrix(result, loop{size: t.at[result].of.size}, loop{size: 1})
	}
	return in, [...]int{result, a, b}
}

// takeSeries gives a product one more of the loops that it sums over, if its left operand still
// fits the cache then. The sums stay in registers meanwhile, which a short depth would not repay.
func (in *instruction[T]) takeSeries() {
	const cached = 16 << 10 // numbers
	in.series.Count = 1
	i := in.outer.nearest(func(l loop) bool { return l.stride[result] == 0 && l.size*in.a.Rows*in.a.Cols <= cached })
	if i != none && in.outer.indexed() == none {
		l := in.outer[i]
		in.series, in.outer = kernel.Series{Count: l.size, A: l.stride[left], B: l.stride[right]}, slices.Delete(in.outer, i, i+1)
	}
}
