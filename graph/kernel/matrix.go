// Package kernel holds the vector loops that the fused machine and the
// least-squares solver spend their time in, for float32 and float64. Each has a
// portable Go form and, on amd64, generated AVX2 and AVX-512 forms. None starts a
// goroutine or allocates, though some borrow 32 KiB from a [sync.Pool]. All panic
// on operands whose sizes do not fit.
//
// Build with the tag noasm, or set GODEBUG=cpu.avx512f=off or cpu.avx2=off, to
// run a lesser set.
package kernel

import (
	"sync"
	"unsafe"
)

//go:generate go run -C _gen . -out ../kernel_gen_amd64.s -stubs ../kernel_gen_amd64.go -pkg kernel

// Set returns the name of the kernels in use: AVX-512, AVX2 or portable.
func Set() string { return map[int]string{64: "AVX-512", 32: "AVX2", 0: "portable"}[vectorBytes] }

// VectorBytes returns the size of their vectors, which is 0 for the portable ones.
func VectorBytes() int { return vectorBytes }

// Float is the types that the kernels compute in.
type Float interface{ float32 | float64 }

const line = 64 // bytes in a cache line

// sizeOf returns the bytes in a T. It is a constant in each compiled function.
func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// A Dense matrix is stored column by column: element (i, j) is Data[i+j*Stride].
// Loops run down the columns, so they are fastest when columns are long.
type Dense[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
}

// A Matrix is a matrix of the usual type.
type Matrix = Dense[float64]

// New is [NewDense] for the usual type.
func New(rows, cols int) Matrix { return NewDense[float64](rows, cols) }

// NewDense returns a matrix of zeros that starts on a cache line. It asks for no huge
// pages: a virtual machine can take far longer to find those than they save.
func NewDense[T Float](rows, cols int) Dense[T] {
	size := sizeOf[T]()
	data := make([]T, rows*cols+line/size-1)
	start := int(-uintptr(unsafe.Pointer(&data[0]))%line) / size
	return Dense[T]{Data: data[start:][: rows*cols : rows*cols], Rows: rows, Cols: cols, Stride: rows}
}

// Column views v as a matrix of one column.
func Column[T Float](v []T) *Dense[T] {
	return &Dense[T]{Data: v, Rows: len(v), Cols: 1, Stride: len(v)}
}

// Row views v as a matrix of one row.
func Row[T Float](v []T) *Dense[T] { return &Dense[T]{Data: v, Rows: 1, Cols: len(v), Stride: 1} }

// Col returns column j, which shares m's memory.
func (m *Dense[T]) Col(j int) []T { return m.Data[j*m.Stride:][:m.Rows] }

// Block returns the rows×cols part that starts at (i, j) and shares m's memory.
func (m *Dense[T]) Block(i, j, rows, cols int) Dense[T] {
	if rows == 0 || cols == 0 {
		return Dense[T]{Rows: rows, Cols: cols}
	}
	return Dense[T]{Data: m.Data[i+j*m.Stride:], Rows: rows, Cols: cols, Stride: m.Stride}
}

// first returns the address of the first element, having checked on the
// assembly's behalf that the last is in range too.
func (m *Dense[T]) first() *byte {
	_ = m.Data[(m.Cols-1)*m.Stride:][m.Rows-1]
	return (*byte)(unsafe.Pointer(&m.Data[0]))
}

func (m *Dense[T]) empty() bool { return m.Rows == 0 || m.Cols == 0 }

func mustFit(ok bool) {
	if !ok {
		panic("kernel: the operands' sizes do not fit")
	}
}

// A room is memory that a kernel borrows for one call. The runtime starts so
// large an object on a page.
type room [panelBytes]byte

var rooms = sync.Pool{New: func() any { return new(room) }}

func numbersIn[T Float](r *room) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(r)), len(r)/sizeOf[T]())
}
