package lstsq

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// MaxColumns bounds the side of the triangle, whose memory grows as the square
// and whose time as the cube. More features than this are accepted only with at
// most as many rows, and without a ridge penalty.
const MaxColumns = 5000

// ErrTooLarge is wrapped by the errors for data beyond [MaxColumns].
var ErrTooLarge = errors.New("too large for exact least squares")

// A Factor is a data set reduced to what least squares needs of it. It is safe
// for concurrent use.
type Factor struct {
	set    *datasets.Set
	scaler datasets.Scaler
	first  int // the column of the design that holds the first feature
	cols   int // the columns of the design
	// ‖r·(w, −1)‖² is the mean squared error of w.
	r kernel.Matrix
}

// New factors the design that sc makes of set, by Householder reflections on a
// tile of rows at a time. It never copies the whole set, and keeps a reference
// to it for [Factor.Solve].
func New(ctx context.Context, set *datasets.Set, sc datasets.Scaler) (*Factor, error) {
	if err := set.Check(); err != nil {
		return nil, err
	}
	if set.Targets() != 1 {
		return nil, fmt.Errorf("least squares takes one target, and the rows have %d", set.Targets())
	}
	if err := checkScaler(sc, set.Cols()); err != nil {
		return nil, err
	}
	if min(set.Rows(), set.Cols()) > MaxColumns {
		return nil, fmt.Errorf("%d rows of %d features are %w: keep at most %d features", set.Rows(), set.Cols(), ErrTooLarge, MaxColumns)
	}
	f := &Factor{set: set, scaler: sc}
	if sc.Intercept {
		f.first = 1
	}
	f.cols = f.first + set.Cols()
	if err := f.reduce(ctx); err != nil {
		return nil, err
	}

	// Scaling a column commutes with the factorisation, so it can wait until now.
	root := math.Sqrt(set.Count())
	for j := range f.r.Cols {
		col := f.r.Col(j)
		if scale := f.scale(j); scale == 0 {
			clear(col)
		} else {
			floats.Scale(1/root/scale, col)
		}
		if !basic.Finite(floats.Sum(col)) {
			return nil, errRange
		}
	}
	return f, nil
}

var errRange = errors.New("the numbers are too large or too small for float64: standardise the features, or change the data's units")

func checkScaler(sc datasets.Scaler, features int) error {
	if len(sc.Center) != features || len(sc.Scale) != features {
		return fmt.Errorf("the scaler has %d centres and %d scales for %d features: make it with datasets.NewScaler", len(sc.Center), len(sc.Scale), features)
	}
	if !sc.Intercept && floats.Norm(sc.Center, 1) != 0 {
		return errors.New("the scaler centres without an intercept to take up the shift: make it with datasets.NewScaler")
	}
	return nil
}

// reduce sets f.r to the triangle of the centred data.
func (f *Factor) reduce(ctx context.Context) (err error) {
	n := f.cols + 1
	if f.set.Rows() <= n {
		// The data is no larger than its triangle would be.
		f.r = kernel.New(f.set.Rows(), n)
		f.load(&f.r, 0)
		return ctx.Err()
	}
	f.r, err = reduceRows(ctx, f.set.Rows(), n, f.load)
	return err
}

// load fills tile with the centred rows of [X y] that start at row lo, each times
// the root of its weight.
func (f *Factor) load(tile *kernel.Matrix, lo int) {
	raw, features := f.rawRows(lo, tile.Rows), tile.Block(0, f.first, tile.Rows, f.set.Cols())
	kernel.Transpose(&features, &raw)
	kernel.Minus.Apply(&features, &features, kernel.Row(f.scaler.Center))
	if f.scaler.Intercept {
		kernel.Copy.Apply(kernel.Column(tile.Col(0)), kernel.Column(ones[:1]), nil)
	}
	copy(tile.Col(f.cols), f.set.Y.Float64s()[lo:])
	if f.set.Weights != nil {
		roots := kernel.New(tile.Rows, 1)
		kernel.Sqrt.Apply(&roots, kernel.Column(f.set.Weights[lo:][:tile.Rows]), nil)
		kernel.Times.Apply(tile, tile, &roots)
	}
}

// rawRows returns n rows of the features from row lo on, one in each column.
func (f *Factor) rawRows(lo, n int) kernel.Matrix {
	d := f.set.Cols()
	return kernel.Matrix{Data: f.set.X.Float64s()[lo*d:], Rows: d, Cols: n, Stride: d}
}

// scale returns what column j of [X y] is divided by; 0 marks a column of zeros.
func (f *Factor) scale(j int) float64 {
	if j < f.first || j == f.cols {
		return 1
	}
	return f.scaler.Scale[j-f.first]
}

// offset returns how far centring moved column j of the design.
func (f *Factor) offset(j int) float64 {
	if j < f.first || f.scale(j) == 0 {
		return 0
	}
	return f.scaler.Center[j-f.first] / f.scale(j)
}

// Compressed returns a design and targets with at most one row more than the
// design has columns, on which any weights have the same mean squared error and
// gradient as on the whole set.
func (f *Factor) Compressed() (x, y *tensor.Dense) {
	rows := f.r.Rows
	design, xt := f.r.Block(0, 0, rows, f.cols), kernel.New(f.cols, rows)
	kernel.Transpose(&xt, &design)
	root := math.Sqrt(float64(rows))
	floats.Scale(root, xt.Data)
	targets := floats.ScaleTo(make([]float64, rows), root, f.r.Col(f.cols))
	return tensor.New(tensor.WithShape(rows, f.cols), tensor.WithBacking(xt.Data)),
		tensor.New(tensor.WithShape(rows, 1), tensor.WithBacking(targets))
}
