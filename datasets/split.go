package datasets

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Split sets aside a random share of the rows, at least one, for testing. Both
// parts keep their rows in order. A holdout of 0 returns s itself and no test set.
//
// The fills and the levels of both are those of the training rows alone. A level
// that only test rows have is read as the commonest. Training keeps a row of each of
// the target's levels.
func (s *Set) Split(holdout float64, seed uint64) (train, test *Set, err error) {
	if !(holdout >= 0 && holdout < 1) {
		return nil, nil, fmt.Errorf("the holdout is %v, but must be a share from 0 up to 1, such as 0.2", holdout)
	}
	if holdout == 0 {
		return s, nil, nil
	}
	n := s.Rows()
	held := max(1, int(math.Round(holdout*float64(n))))
	if held >= n {
		return nil, nil, fmt.Errorf("a holdout of %v leaves none of the %d rows for training: lower it", holdout, n)
	}
	isTest := slices.Repeat([]bool{true}, held)
	isTest = append(isTest, make([]bool, n-held)...)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(n, func(i, j int) { isTest[i], isTest[j] = isTest[j], isTest[i] })
	s.keepEveryClass(isTest)
	if !slices.Contains(isTest, true) {
		return nil, nil, errors.New("every class has just one row, so none can be held out: leave out the holdout")
	}
	train, test = s.part(func(i int) bool { return isTest[i] })
	return train, test, nil
}

// keepEveryClass gives back to training a row of each level of the target that it lacks.
func (s *Set) keepEveryClass(isTest []bool) {
	if len(s.Target.Levels) == 0 {
		return
	}
	kept := make([]bool, len(s.Target.Levels))
	for i, class := range s.targets() {
		kept[int(class)] = kept[int(class)] || !isTest[i]
	}
	for i, class := range s.targets() {
		if !kept[int(class)] {
			kept[int(class)], isTest[i] = true, false
		}
	}
}

func (s *Set) part(isTest func(row int) bool) (train, test *Set) {
	return relearn(s.subset(func(i int) bool { return !isTest(i) }), s.subset(isTest))
}
