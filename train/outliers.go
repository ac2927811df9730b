package train

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
)

// One huge value, such as a code for "missing", can dwarf the rest of its column.

// A bulk is where most of a column's values lie. Its spread is the median distance
// of those that are not at the median, or zero if there are none.
type bulk struct{ median, spread float64 }

// bulks measures each column of a matrix on a sample of the rows.
func bulks(m *tensor.Dense, sample int) []bulk {
	rows, cols := m.Shape()[0], m.Shape()[1]
	all, values := make([]bulk, cols), make([]float64, min(rows, sample))
	for j := range all {
		all[j] = bulkOf(sampleColumn(values, m, j))
	}
	return all
}

// sampleColumn fills values from column j of a matrix, spread evenly.
func sampleColumn(values []float64, m *tensor.Dense, j int) []float64 {
	x, rows, cols := m.Float64s(), m.Shape()[0], m.Shape()[1]
	for i := range values {
		values[i] = x[i*rows/len(values)*cols+j]
	}
	return values
}

// bulkOf overwrites the values.
func bulkOf(values []float64) (b bulk) {
	b.median = median(values)
	distances := values[:0]
	for _, v := range values {
		if v != b.median {
			distances = append(distances, math.Abs(v-b.median))
		}
	}
	if len(distances) > 0 {
		b.spread = median(distances)
	}
	return b
}

// median returns the lower one, and sorts the values.
func median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// centreOnTheBulk moves the centre of a column whose mean lies far from most of its
// values. Taking that mean from them would round their differences away.
func centreOnTheBulk(scaler *datasets.Scaler, set *datasets.Set) {
	const (
		far    = 1000 // spreads
		sample = 31   // few, since every fit pays for it
	)
	if !scaler.Intercept {
		return
	}
	values := make([]float64, min(set.Rows(), sample))
	for j, center := range scaler.Center {
		below := floats.Count(func(v float64) bool { return v < center }, sampleColumn(values, set.X, j))
		if min(below, len(values)-below) > len(values)/4 { // the usual case needs no sorting
			continue
		}
		if b := bulkOf(values); b.spread > 0 && math.Abs(center-b.median) > far*b.spread {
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

// outliers returns those of the features that lie at least so many spreads away.
func outliers(set *datasets.Set, spreads float64) []outlier {
	return outliersOf(set.X, set.Features(), spreads)
}

func outliersOf(m *tensor.Dense, names []string, spreads float64) []outlier {
	const sample = 501 // enough to find the bulk of a column that is mostly zeros
	x, cols := m.Float64s(), len(names)
	columns, farthest := bulks(m, sample), make([]outlier, cols)
	for row := range m.Shape()[0] {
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
	troublesome = 1e6  // for a run that fails, or ends at a kink, where slopes cancel to only seven digits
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
