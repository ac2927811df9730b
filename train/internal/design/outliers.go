package design

import (
	"fmt"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
)

// One huge value, such as a code for "missing", can dwarf the rest of its column.

// A bulk is where most of a column's values lie. Its spread is the median distance
// of those that are not at the median, or zero if there are none.
type bulk struct{ median, spread float64 }

// bulks measures each column of a matrix on a sample of the rows.
func bulks(m *tensor.Dense, sample int) []bulk {
	all, rows := make([]bulk, m.Shape()[1]), basic.Sample(m.Shape()[0], sample)
	for j := range all {
		all[j] = bulkOf(column(m, j, rows))
	}
	return all
}

// column returns the values of a matrix's column j in some rows.
func column(m *tensor.Dense, j int, rows []int) []float64 {
	values, x, cols := make([]float64, len(rows)), m.Float64s(), m.Shape()[1]
	for i, row := range rows {
		values[i] = x[row*cols+j]
	}
	return values
}

// bulkOf overwrites the values.
func bulkOf(values []float64) (b bulk) {
	b.median = Median(values)
	distances := values[:0]
	for _, v := range values {
		if v != b.median {
			distances = append(distances, math.Abs(v-b.median))
		}
	}
	if len(distances) > 0 {
		b.spread = Median(distances)
	}
	return b
}

// Median returns the lower of the middle values, and sorts the values.
func Median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// An Outlier is the value that lies farthest from the bulk of its column.
type Outlier struct {
	Column  string
	row     int
	value   float64
	spreads float64 // its distance
}

func (o Outlier) String() string {
	return fmt.Sprintf("%s is %g in training row %d, which is %.0e times its usual spread away", o.Column, o.value, o.row+1, o.spreads)
}

// The distances, in spreads, from which an outlier is to blame.
const (
	troublesome = 1e6  // for a run that fails, or ends at a kink, where slopes cancel to only seven digits
	swamping    = 1e10 // for columns that seem dependent
)

// Outliers returns the values in a matrix, at most one for each of its named columns, that lie far
// enough out to make a run fail.
func Outliers(m *tensor.Dense, names []string) []Outlier { return outliers(m, names, troublesome) }

func outliers(m *tensor.Dense, names []string, spreads float64) []Outlier {
	const sample = 501 // enough to find the bulk of a column that is mostly zeros
	x, cols := m.Float64s(), len(names)
	columns, farthest := bulks(m, sample), make([]Outlier, cols)
	for row := range m.Shape()[0] {
		for j, v := range x[row*cols:][:cols] {
			if distance := math.Abs(v - columns[j].median); distance > farthest[j].spreads*columns[j].spread && columns[j].spread > 0 {
				farthest[j] = Outlier{names[j], row, v, distance / columns[j].spread}
			}
		}
	}
	return slices.DeleteFunc(farthest, func(o Outlier) bool { return o.spreads < spreads })
}

// refuseSwampedColumns reports columns that seem dependent only because each has
// a huge value in the same row, beside which the rest is rounding.
func refuseSwampedColumns(set *datasets.Set) error {
	found := outliers(set.X, set.Features(), swamping)
	for i, a := range found {
		for _, b := range found[:i] {
			if a.row == b.row {
				return fmt.Errorf("%v, and %s is as far out: correct that row or leave it out", b, a.Column)
			}
		}
	}
	return nil
}
