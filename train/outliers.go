package train

import (
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
)

// One huge value, such as a code for "missing", can dwarf the rest of its column.

// A bulk is where most of a column's values lie. Its spread is zero if most are equal.
type bulk struct{ median, spread float64 }

// bulks measures each column on a sample of the rows.
func bulks(set *datasets.Set) []bulk {
	const sample = 31
	x, rows, cols := set.X.Float64s(), set.Rows(), set.Cols()
	all, values := make([]bulk, cols), make([]float64, min(rows, sample))
	for j := range all {
		for i := range values {
			values[i] = x[i*rows/len(values)*cols+j]
		}
		slices.Sort(values)
		last := len(values) - 1
		all[j] = bulk{values[last/2], values[last-last/4] - values[last/4]}
	}
	return all
}

// centreOnTheBulk moves the centre of a column whose mean lies far from most of its
// values. Taking that mean from them would round their differences away.
func centreOnTheBulk(scaler *datasets.Scaler, set *datasets.Set) {
	const far = 1000 // spreads
	if !scaler.Intercept {
		return
	}
	for j, b := range bulks(set) {
		if b.spread > 0 && math.Abs(scaler.Center[j]-b.median) > far*b.spread {
			scaler.Center[j] = b.median
		}
	}
}

// An outlier is the value that lies farthest from the bulk of its column.
type outlier struct {
	row, column int
	name        string
	value       float64
	spreads     float64 // its distance
}

// outliers returns those that lie at least so many spreads away.
func outliers(set *datasets.Set, spreads float64) (found []outlier) {
	x, cols, names := set.X.Float64s(), set.Cols(), set.Features()
	columns, farthest := bulks(set), make([]outlier, cols)
	for row := range set.Rows() {
		for j, v := range x[row*cols:][:cols] {
			if distance := math.Abs(v - columns[j].median); distance > farthest[j].spreads*columns[j].spread && columns[j].spread > 0 {
				farthest[j] = outlier{row, j, names[j], v, distance / columns[j].spread}
			}
		}
	}
	return slices.DeleteFunc(farthest, func(o outlier) bool { return o.spreads < spreads })
}

func (o outlier) String() string {
	return fmt.Sprintf("%s is %g in training row %d, which is %.0e times its usual spread away", o.name, o.value, o.row+1, o.spreads)
}

// The distances, in spreads, from which an outlier is to blame.
const (
	troublesome = 1e6  // for a run that fails
	swamping    = 1e10 // for columns that seem dependent
)

// refuseSwampedColumns reports columns that seem dependent only because each has
// a huge value in the same row, beside which the rest is rounding.
func (p *problem) refuseSwampedColumns() error {
	found := outliers(p.train, swamping)
	for i, a := range found {
		for _, b := range found[:i] {
			if a.row == b.row {
				return fmt.Errorf("%v, and %s is as far out: correct that row or leave it out", b, a.name)
			}
		}
	}
	return nil
}
