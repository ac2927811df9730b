package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/descent/descent/train"
)

// A count is a whole number that may be written as 1e6.
type count int

func (n *count) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	if *n = count(x); err != nil || float64(*n) != x {
		return fmt.Errorf("%q is not a whole number of a usable size", text)
	}
	return nil
}

// A strength is a number that is not negative, or the word auto.
type strength float64

const auto strength = train.Validated

func (s *strength) UnmarshalText(text []byte) error {
	if string(text) == "auto" {
		*s = auto
		return nil
	}
	x, err := strconv.ParseFloat(string(text), 64)
	if err != nil || x < 0 {
		return fmt.Errorf("%q is neither auto nor a number that is zero or more", text)
	}
	*s = strength(x)
	return nil
}

func (s *strength) check(flag string, mayBeZero bool) error {
	if s == nil || *s == auto {
		return nil
	}
	return checkNumber(flag, float64(*s), mayBeZero)
}

func checkNumber(flag string, x float64, mayBeZero bool) error {
	switch {
	case x > 0 && !math.IsInf(x, 0) || x == 0 && mayBeZero:
		return nil
	case mayBeZero:
		return usagef("%s is %v: it must be a finite number, zero or more", flag, x)
	}
	return usagef("%s is %v: it must be a finite number above zero", flag, x)
}
