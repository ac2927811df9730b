package datasets

import (
	"fmt"
	"maps"
	"slices"

	"github.com/descent/descent/datasets/internal/label"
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
	if levels == nil {
		var err error
		if levels, err = s.ownLevels(); err != nil {
			return nil, err
		}
	}
	index := label.NewIndex(levels)
	classOf := map[float64]int{}
	y := slices.Clone(s.Y.Float64s())
	for i, v := range y {
		class, seen := classOf[v]
		if !seen {
			name := s.label(v)
			if class, seen = index.Find(name); !seen {
				return nil, fmt.Errorf("the target %q has the label %q, which the training rows lack: train on rows of every class", s.Target.Name, name)
			}
			classOf[v] = class
		}
		y[i] = float64(class)
	}
	return &Set{s.X, matrix(y, 1), Schema{s.Inputs, Column{Name: s.Target.Name, Levels: levels}}}, nil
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
		limit := min(maxClasses, max(20, s.Rows()/2))
		distinct := map[float64]bool{}
		for _, v := range s.Y.Float64s() {
			if distinct[v] = true; len(distinct) > limit {
				return nil, fmt.Errorf("the target %q has more than %d different values, too many to be classes: choose another target, or a regression model", s.Target.Name, limit)
			}
		}
		for _, v := range slices.Sorted(maps.Keys(distinct)) {
			levels = append(levels, label.Number(v))
		}
	}
	if len(levels) == 1 {
		return nil, fmt.Errorf("the target %q is %q in every row, but a classifier needs at least two classes", s.Target.Name, levels[0])
	}
	return levels, nil
}
