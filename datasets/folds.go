package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"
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
func (s *Set) Folds(k int, seed uint64) (*Folds, error) {
	order := rand.New(rand.NewPCG(seed, 1)).Perm(s.Rows())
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

// Split copies the rows outside a fold and those in it, as [Set.Split] does.
func (f *Folds) Split(fold int) (train, test *Set) {
	return f.set.part(func(i int) bool { return f.Of[i] == fold })
}
