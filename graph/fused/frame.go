package fused

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sys/cpu"
	vec "gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/kernel"
)

// A frame is one thread's copy of a pass: its kernel calls, and the tiles that
// they read and write.
type frame struct {
	rows, tile   int
	instructions []instruction
	buffers      []*kernel.Matrix
	windows      []window
	loads        []window
	sums         []sum
	height       int // of the last tile run

	headers []kernel.Matrix // the memory of every tile's description
	_       cpu.CacheLinePad
}

// A window shows one tile of a stored matrix.
type window struct {
	view, whole *kernel.Matrix
	step        int // from one tile's data to the next's
}

// A sum shows the current chunk's partial result of a reduction.
type sum struct {
	view     *kernel.Matrix
	partials []kernel.Matrix
	kind     kind
}

type instruction struct {
	kind    kind
	op      *kernel.Op
	folder  *folder
	columns *[]int
	c, a, b *kernel.Matrix
}

func newFrame(p *pass, packed map[*value]bool) *frame {
	f := &frame{rows: p.rows, tile: p.tile}
	// Headers change with each tile, so they must not share a cache line with
	// another thread's. A value needs three at most.
	const margin = 3
	f.headers = make([]kernel.Matrix, 3*len(p.values)+2*margin)[margin:]
	for _, width := range p.widths {
		f.buffers = append(f.buffers, f.keep(kernel.New(p.stride(), width)))
	}
	tiles := map[*value]*kernel.Matrix{}
	tileOf := func(v *value) *kernel.Matrix {
		if b, ok := p.buffers[v]; ok {
			return f.buffers[b]
		}
		if tiles[v] == nil {
			w := window{f.keep(kernel.Matrix{Cols: v.cols, Stride: v.whole.Stride}), &v.whole, p.tile}
			if packed[v] {
				w.step = v.whole.Stride * v.cols
			}
			tiles[v], f.windows = w.view, append(f.windows, w)
		}
		return tiles[v]
	}
	for _, v := range p.values {
		var operands [2]*kernel.Matrix
		for i, operand := range []*value{v.a, v.b} {
			switch {
			case operand == nil:
			case v.streams(i):
				operands[i] = tileOf(operand)
			case v.kind == load || v.kind == transpose: // a tile of rows comes from a tile of columns
				operands[i] = f.keep(kernel.Matrix{Rows: operand.rows, Stride: operand.rows})
				f.loads = append(f.loads, window{operands[i], &operand.whole, p.tile * operand.rows})
			default:
				operands[i] = &operand.whole
			}
		}
		in := instruction{kind: v.kind, op: v.op, folder: v.folder, columns: v.columns, a: operands[0], b: operands[1]}
		if v.reduces() {
			in.c = f.keep(kernel.Matrix{Rows: v.rows, Cols: v.cols, Stride: v.rows})
			f.sums = append(f.sums, sum{in.c, p.partials[v], v.kind})
		} else {
			in.c = tileOf(v)
		}
		if _, buffered := p.buffers[v]; buffered && v.kind == ones {
			fill(in.c.Data, 1) // once is enough: it shares its buffer with nothing
		} else {
			f.instructions = append(f.instructions, in)
		}
	}
	return f
}

func (f *frame) keep(m kernel.Matrix) *kernel.Matrix {
	header := &f.headers[0]
	*header, f.headers = m, f.headers[1:]
	return header
}

// run computes one chunk: the tiles from first up to end. It gives up if ctx ends.
func (f *frame) run(ctx context.Context, chunk, first, end int) {
	for _, s := range f.sums {
		s.view.Data = s.partials[chunk].Data
		if s.kind == maxima {
			fill(s.view.Data, math.Inf(-1))
		} else {
			clear(s.view.Data)
		}
	}
	for t := first; t < end; t++ {
		if ctx != nil && ctx.Err() != nil {
			return
		}
		if height := min(f.tile, f.rows-t*f.tile); height != f.height {
			f.resize(height)
		}
		for _, w := range f.windows {
			w.view.Data = w.whole.Data[t*w.step:]
		}
		for _, w := range f.loads {
			w.view.Data = w.whole.Data[t*w.step:]
		}
		execute(f.instructions)
	}
}

func (f *frame) resize(height int) {
	f.height = height
	for _, b := range f.buffers {
		b.Rows = height
	}
	for _, w := range f.windows {
		w.view.Rows = height
	}
	for _, w := range f.loads {
		w.view.Cols = height
	}
}

func execute(instructions []instruction) {
	for i := range instructions {
		switch in := &instructions[i]; in.kind {
		case apply:
			in.op.Apply(in.c, in.a, in.b)
		case mul:
			kernel.Mul(in.c, in.a, in.b)
		case dots:
			kernel.DotsAdd(in.c, in.a, in.b)
		case fold:
			in.folder.add(in.c.Data, in.a, in.b)
		case transpose, load:
			kernel.Transpose(in.c, in.a)
		case ones:
			fill(in.c.Col(0), 1)
		case maxima:
			for j := range in.a.Cols {
				in.c.Data[j] = max(in.c.Data[j], slices.Max(in.a.Col(j)))
			}
		case take:
			for to, from := range *in.columns {
				copy(in.c.Col(to), in.a.Col(from))
			}
		case spread:
			for j := range in.c.Cols {
				clear(in.c.Col(j))
			}
			for from, to := range *in.columns {
				vec.Add(in.c.Col(to), in.a.Col(from))
			}
		case across:
			copy(in.c.Col(0), in.a.Col(0))
			// With no stride, every column of the result is the same one.
			running := kernel.Matrix{Data: in.c.Data, Rows: in.a.Rows, Cols: in.a.Cols}
			largest.Apply(&running, &running, in.a)
		}
	}
}

func fill(data []float64, x float64) {
	for i := range data {
		data[i] = x
	}
}
