package datasets

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Folds shares the rows of a set between groups, for cross-validation.
type Folds struct {
	// Of has the fold of each row, or -1 for one that is never held out.
	Of  []int
	Len int

	set *Set
}

// Folds deals the rows at random into k folds of nearly equal size. If the target
// has levels, each is dealt evenly, and a level's only row is never held out.
// The folds are the same in any order of the rows or the columns, and in any units.
func (s *Set) Folds(k int, seed uint64) (*Folds, error) {
	order := s.orderByContent()
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	if levels := len(s.Target.Levels); levels > 0 {
		y, classes := s.Y.Float64s(), make([][]int, levels)
		for _, row := range order {
			classes[int(y[row])] = append(classes[int(y[row])], row)
		}
		order = slices.Concat(slices.DeleteFunc(classes, func(rows []int) bool { return len(rows) == 1 })...)
	}
	if k < 2 || k > len(order) {
		return nil, fmt.Errorf("cannot make %d folds of %d rows that can be held out: it takes at least 2 folds, and a row for each", k, len(order))
	}
	f := &Folds{Of: slices.Repeat([]int{-1}, s.Rows()), Len: k, set: s}
	for i, row := range order {
		f.Of[row] = i % k
	}
	return f, nil
}

// orderByContent sorts the rows by their first target, and equal ones by their features.
func (s *Set) orderByContent() []int {
	type entry struct {
		target float64
		row    int
	}
	entries, targets := make([]entry, s.Rows()), make([]float64, s.Rows())
	for i := range entries {
		if s.Y != nil {
			targets[i] = s.targets()[i*s.Targets()]
		}
		entries[i] = entry{targets[i], i}
	}
	summaries := sync.OnceValue(func() []float64 { return s.summaries(targets) })
	slices.SortFunc(entries, func(a, b entry) int {
		if a.target != b.target {
			return cmp.Compare(a.target, b.target)
		}
		return cmp.Or(cmp.Compare(summaries()[a.row], summaries()[b.row]), cmp.Compare(s.Weight(a.row), s.Weight(b.row)))
	})
	order := make([]int, len(entries))
	for i, e := range entries {
		order[i] = e.row
	}
	return order
}

// summaries returns a number for each row that seldom ties unless the features do. It adds up the squares of the
// standardised features, and each of those times its covariance with the targets, which tells two equally
// common levels apart.
func (s *Set) summaries(targets []float64) []float64 {
	scaler, x, cols := NewScaler(s, true, true), s.X.Float64s(), s.Cols()
	z, covariances, summaries := make([]float64, 1+cols), make([]float64, 1+cols), make([]float64, s.Rows())
	mean, deviation := stat.PopMeanStdDev(targets, nil)
	for i, y := range targets {
		scaler.DesignTo(z, x[i*cols:][:cols])
		floats.AddScaled(covariances, (y-mean)/cmp.Or(deviation, 1)/float64(len(targets)), z)
	}
	for i := range summaries {
		scaler.DesignTo(z, x[i*cols:][:cols])
		summaries[i] = floats.Dot(z, z) + floats.Dot(z, covariances)
	}
	return summaries
}

// Split copies the rows outside a fold and those in it, as [Set.Split] does.
func (f *Folds) Split(fold int) (train, test *Set) {
	return f.set.part(func(i int) bool { return f.Of[i] == fold })
}
