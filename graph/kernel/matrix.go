// Package kernel holds the vector loops that the fused machine and the
// least-squares solver spend their time in. Each has a portable Go form and, on
// amd64, generated AVX2 and AVX-512 forms. None allocates or starts a goroutine.
//
// Build with the tag noasm, or set GODEBUG=cpu.avx512f=off or cpu.avx2=off, to
// run a lesser set.
package kernel

// A Matrix is stored column by column: element (i, j) is Data[i+j*Stride].
// Loops run down the columns, so they are fastest when columns are long.
type Matrix struct {
	Data               []float64
	Rows, Cols, Stride int
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	return Matrix{Data: make([]float64, rows*cols), Rows: rows, Cols: cols, Stride: rows}
}

// Col returns column j, which shares m's memory.
func (m *Matrix) Col(j int) []float64 { return m.Data[j*m.Stride:][:m.Rows] }

// Block returns the rows×cols part that starts at (i, j) and shares m's memory.
func (m *Matrix) Block(i, j, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols}
	}
	return Matrix{Data: m.Data[i+j*m.Stride:], Rows: rows, Cols: cols, Stride: m.Stride}
}
