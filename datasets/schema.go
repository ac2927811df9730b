package datasets

import (
	"errors"
	"fmt"
	"slices"
)

// A Schema says what the numbers in a [Set] mean. It is all that is needed to
// encode new data in the same way.
type Schema struct {
	Inputs []Column `json:"inputs"`
	// Target describes Y. If it has Levels, Y holds indices into them.
	Target Column `json:"target"`
	// NA lists the codes, such as "-200", that were declared to mean "no value".
	NA []string `json:"na,omitempty"`
	// WeightsFrom is the column that gave the rows their weights, if one did. A saved
	// model has no need of it.
	WeightsFrom *Column `json:"-"`
	// Fixed says that the inputs are a fitted model's, so a split keeps their levels and fills.
	Fixed bool `json:"-"`
}

// Features names each column of X, such as "age" or "region=northwest".
func (s Schema) Features() []string {
	names := make([]string, 0, len(s.Inputs))
	for i := range s.Inputs {
		names = s.Inputs[i].appendFeatures(names)
	}
	return names
}

// Check reports the first thing that makes s unfit to encode data with.
func (s Schema) Check() error {
	var names []string
	for _, c := range s.Inputs {
		names = append(names, c.Name)
	}
	if err := checkDistinct("input name", names); err != nil {
		return err
	}
	if err := checkDistinct("code for a missing value", s.NA); err != nil {
		return err
	}
	for _, c := range append(slices.Clip(s.Inputs), s.Target) {
		if err := c.check(); err != nil {
			return fmt.Errorf("column %q: %w", c.Name, err)
		}
	}
	switch {
	case s.Target.Name == "":
		return errors.New("the target has no name")
	case s.Target.Baseline || s.Target.BlankIsLevel || s.Target.Fill != nil:
		return errors.New("the target has a baseline, a blank level or a fill, which only an input can have")
	}
	return nil
}

func checkDistinct(what string, words []string) error {
	seen := make(map[string]bool, len(words))
	for i, word := range words {
		switch {
		case word == "":
			return fmt.Errorf("%s %d is empty", what, i+1)
		case seen[word]:
			return fmt.Errorf("the %s %q is repeated", what, word)
		}
		seen[word] = true
	}
	return nil
}
