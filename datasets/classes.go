package datasets

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/descent/descent/datasets/internal/label"
	"github.com/descent/descent/graph/basic"
)

// maxClasses is the most classes that a numeric target is taken to have.
const maxClasses = 1000

// Classes returns the set with its target as class indices. X is shared.
//
// With nil levels the classes are the target's own levels or, for a numeric
// target, its distinct values in increasing order. Pass a training set's levels
// to number a test set's classes in the same way. Labels that are numbers match
// by value, so that "1.0" is class "1".
func (s *Set) Classes(levels []string) (*Set, error) {
	if s.Targets() != 1 {
		return nil, fmt.Errorf("the rows have %d targets, but a classifier takes one: the class", s.Targets())
	}
	if levels == nil {
		var err error
		if levels, err = s.ownLevels(); err != nil {
			return nil, err
		}
	}
	index, classOf, renumbered := label.NewIndex(levels), map[float64]float64{}, false
	for v := range distinct(s.Y.Float64s()) {
		name := s.label(v)
		class, known := index.Find(name)
		if !known {
			return nil, fmt.Errorf("the target %q has the label %q, which the training rows lack: train on rows of every class", s.Target.Name, name)
		}
		classOf[v] = float64(class)
		renumbered = renumbered || float64(class) != v
	}
	y := s.Y.Float64s()
	if renumbered {
		y = slices.Clone(y)
		basic.InChunks(len(y), chunkRows, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				y[i] = classOf[y[i]]
			}
		})
	}
	classes := *s
	classes.Y, classes.Target = matrix(y, len(y)), Column{Name: s.Target.Name, Levels: levels}
	return &classes, nil
}

// LooksLikeClasses reports whether the target has levels, or just two values.
func (s *Set) LooksLikeClasses() bool {
	if s.Targets() != 1 {
		return false
	}
	values := 0
	for range distinct(s.Y.Float64s()) {
		values++
		if values > 2 {
			break
		}
	}
	return values == 2 || len(s.Target.Levels) > 0
}

// distinct yields each of the values once, in the order of their first rows.
func distinct(values []float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		// Classes are mostly small whole numbers, and this spares them the slow map.
		const slots = 1024
		recent, seen := slices.Repeat([]float64{math.NaN()}, slots), map[float64]bool{}
		for _, v := range values {
			slot := &recent[uint(int(v))%slots]
			if *slot == v {
				continue
			}
			if !seen[v] && !yield(v) {
				return
			}
			*slot, seen[v] = v, true
		}
	}
}

// label spells the target value v.
func (s *Set) label(v float64) string {
	if len(s.Target.Levels) > 0 {
		return s.Target.Levels[int(v)]
	}
	return label.Number(v)
}

func (s *Set) ownLevels() ([]string, error) {
	levels := s.Target.Levels
	if len(levels) == 0 {
		// Classes repeat, so a target that seldom does is a quantity.
		const alwaysFew = 20
		limit := min(maxClasses, max(alwaysFew, s.Rows()/2))
		var values []float64
		for v := range distinct(s.Y.Float64s()) {
			values = append(values, v)
			if len(values) > limit {
				return nil, fmt.Errorf("the target %q has more than %d different values, too many to be classes: choose another target, or a regression model", s.Target.Name, limit)
			}
		}
		slices.Sort(values)
		for _, v := range values {
			levels = append(levels, label.Number(v))
		}
	}
	if len(levels) == 1 {
		return nil, fmt.Errorf("the target %q is %q in every row, but a classifier needs at least two classes", s.Target.Name, levels[0])
	}
	return levels, nil
}

// Binned returns the set with each target replaced by the number of cuts below
// it, which makes classes of a numeric target. X is shared.
func (s *Set) Binned(cuts ...float64) *Set {
	bins := make([]float64, s.Rows())
	for i, y := range s.Y.Float64s() {
		for _, cut := range cuts {
			if cut < y {
				bins[i]++
			}
		}
	}
	return &Set{s.X, matrix(bins, len(bins)), s.Weights, s.Schema}
}

// HoldsProportions reports whether the target is a share: from 0 to 1, and not always one of those.
// Two values alone are taken for classes, unless the rows have weights.
func (s *Set) HoldsProportions() bool {
	y := s.targets()
	if s.Targets() != 1 || len(s.Target.Levels) > 0 || slices.Min(y) < 0 || slices.Max(y) > 1 {
		return false
	}
	return slices.ContainsFunc(y, func(v float64) bool { return v != 0 && v != 1 }) && (s.Weights != nil || !s.LooksLikeClasses())
}
