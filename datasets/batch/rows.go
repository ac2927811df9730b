package batch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
)

// Shuffled yields the same size rows of each tensor, along axis 0, without end. The rows are
// shuffled anew for each epoch, and a batch runs on from one epoch into the next.
// It starts at batch first, without making those before.
func Shuffled(size int, seed uint64, first int, tensors ...*tensor.Dense) Seq {
	rows, err := countRows(size, tensors)
	if err := cmp.Or(err, checkFirst(first)); err != nil {
		return failed(err)
	}
	if first > math.MaxInt/size {
		return failed(fmt.Errorf("batch %d is too far on for a size of %d: start at an earlier one", first, size))
	}
	return func(yield func([]*tensor.Dense, error) bool) {
		chosen := make([]int, 0, size)
		for epoch, skip := first*size/rows, first*size%rows; ; epoch, skip = epoch+1, 0 {
			for _, row := range generator("shuffle", seed, epoch).Perm(rows)[skip:] {
				if chosen = append(chosen, row); len(chosen) == size {
					if !yield(gather(tensors, chosen), nil) {
						return
					}
					chosen = chosen[:0]
				}
			}
		}
	}
}

// InOrder goes once through the rows, size at a time. The last batch may be smaller.
func InOrder(size int, tensors ...*tensor.Dense) Seq {
	rows, err := countRows(size, tensors)
	if err != nil {
		return failed(err)
	}
	return func(yield func([]*tensor.Dense, error) bool) {
		for start := 0; start < rows; start += size {
			if !yield(gather(tensors, basic.Range(start, min(start+size, rows))), nil) {
				return
			}
		}
	}
}

// countRows fails unless the tensors can be cut into batches of the size.
func countRows(size int, tensors []*tensor.Dense) (int, error) {
	if size < 1 {
		return 0, fmt.Errorf("the batch size is %d, but must be at least 1", size)
	}
	if len(tensors) == 0 {
		return 0, errors.New("there is nothing to make batches of: pass at least one tensor")
	}
	for i, t := range tensors {
		switch {
		case t == nil:
			return 0, fmt.Errorf("tensor %d of the batches is nil: leave it out", i)
		case t.Dims() == 0 || t.Shape()[0] == 0:
			return 0, fmt.Errorf("tensor %d of the batches has shape %v, but needs at least one row", i, t.Shape())
		case t.IsMaterializable():
			return 0, fmt.Errorf("tensor %d of the batches is a slice or transpose of another: call Materialize on it first", i)
		case t.DataOrder().IsColMajor():
			return 0, fmt.Errorf("tensor %d of the batches is column-major, but must be row-major", i)
		case t.Shape()[0] != tensors[0].Shape()[0]:
			return 0, fmt.Errorf("tensor %d of the batches has %d rows, but must have %d, as tensor 0 does", i, t.Shape()[0], tensors[0].Shape()[0])
		}
	}
	return tensors[0].Shape()[0], nil
}

// gather copies the chosen rows of each tensor into a new one.
func gather(tensors []*tensor.Dense, rows []int) []*tensor.Dense {
	batch := make([]*tensor.Dense, len(tensors))
	for i, t := range tensors {
		width := t.Size() / t.Shape()[0]
		// The tensor package would allocate bytes, in which the collector cannot see a string's pointer.
		data := reflect.MakeSlice(reflect.SliceOf(t.Dtype().Type), len(rows)*width, len(rows)*width)
		batch[i] = tensor.New(tensor.WithShape(slices.Concat([]int{len(rows)}, t.Shape()[1:])...), tensor.WithBacking(data.Interface()))
		runtime.KeepAlive(data)                     // WithBacking holds it for a moment by a uintptr alone.
		if t.Dtype().Kind() <= reflect.Complex128 { // Numbers hold no pointers, so their bytes can be copied.
			bytes := width * int(t.Dtype().Size())
			for to, from := range rows {
				copy(batch[i].Raw[to*bytes:], t.Raw[from*bytes:][:bytes])
			}
		} else if width > 0 {
			source := reflect.ValueOf(t.Data())
			for to, from := range rows {
				reflect.Copy(data.Slice(to*width, data.Len()), source.Slice(from*width, (from+1)*width))
			}
		}
	}
	return batch
}
