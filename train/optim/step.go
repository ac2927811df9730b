package optim

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/update"
)

// A Step is what an [Optimizer] works with. Its vectors stand for all the weights that the
// optimiser moves. Arithmetic on them is only noted, and then done in one pass over memory.
type Step struct {
	Number            int  // of the steps before this one
	Sparse            bool // only the rows that the batch used are moved
	Weights, Gradient Vector

	tape       update.Tape
	remembered []remembered
	standIns   int // how many Remember has handed out in this step
}

type remembered struct {
	name  string
	value update.Value
}

// maxOperations leaves room, among the values of a tape, for those that Remember has yet to place.
const maxOperations = 200

// record has an optimiser note its step.
func (s *Step) record(o Optimizer, number int) {
	s.Number, s.tape, s.remembered, s.standIns = number, s.tape[:0], s.remembered[:0], 0
	s.Weights, s.Gradient = Vector{s, update.Weights}, Vector{s, update.Gradient}
	s.last(o.Update(s))
}

// check reports a misuse of Remember in the step that has been noted.
func (s *Step) check(o Optimizer) error {
	if slices.ContainsFunc(s.tape, func(in update.Instruction) bool { return int(max(in.A, in.B)) > math.MaxUint8-s.standIns }) {
		return fmt.Errorf("the optimiser %T uses an old vector that is good only inside the function given to Remember: do that arithmetic there", o)
	}
	for i, r := range s.remembered {
		if strings.Contains(r.name, ".") || slices.ContainsFunc(s.remembered[:i], func(other remembered) bool { return other.name == r.name }) {
			return fmt.Errorf("the optimiser %T cannot remember %q: give each vector a name of its own, with no dot", o, r.name)
		}
	}
	return nil
}

// last returns v as the result of the last instruction, which nothing else has a claim on.
func (s *Step) last(v Vector) Vector {
	taken := len(s.remembered) > 0 && s.remembered[len(s.remembered)-1].value == v.value
	if taken || len(s.tape) == 0 || v.value != update.FirstResult+update.Value(len(s.tape)-1) {
		return v.Scaled(1)
	}
	return v
}

// Remember returns next of what it returned in the step before, or at first of zeros. A
// checkpoint keeps that under the given name, which has no dot. The old vector is good only inside next.
func (s *Step) Remember(name string, next func(old Vector) Vector) Vector {
	standIn := update.Value(math.MaxUint8 - s.standIns)
	s.standIns++
	v := s.last(next(Vector{s, standIn}))
	for i := range s.tape {
		for _, operand := range []*update.Value{&s.tape[i].A, &s.tape[i].B} {
			if *operand == standIn {
				*operand = v.value
			}
		}
	}
	s.remembered = append(s.remembered, remembered{name, v.value})
	return v
}

// Average remembers a running mean of v, in which the past has the given share.
func (s *Step) Average(name string, v Vector, past float64) Vector {
	return s.Remember(name, func(old Vector) Vector { return old.Scaled(past).Plus(v.Scaled(1 - past)) })
}

// decayed returns the gradient with that of an L2 penalty.
func (s *Step) decayed(decay float64) Vector {
	if decay <= 0 {
		return s.Gradient
	}
	return s.Gradient.Plus(s.Weights.Scaled(decay))
}

// A Vector has a number for each weight. Its methods work on each element.
type Vector struct {
	step  *Step
	value update.Value
}

func (v Vector) apply(op *kernel.Op, b update.Value, number float64) Vector {
	return Vector{v.step, v.step.tape.Note(update.Instruction{Op: op, A: v.value, B: b, Number: number})}
}

// Plus returns v + w.
func (v Vector) Plus(w Vector) Vector { return v.apply(kernel.Plus, w.value, 0) }

// Minus returns v − w.
func (v Vector) Minus(w Vector) Vector { return v.apply(kernel.Minus, w.value, 0) }

// Times returns v·w.
func (v Vector) Times(w Vector) Vector { return v.apply(kernel.Times, w.value, 0) }

// Over returns v/w.
func (v Vector) Over(w Vector) Vector { return v.apply(kernel.Over, w.value, 0) }

// Max returns the larger of v and w.
func (v Vector) Max(w Vector) Vector { return v.apply(kernel.Max, w.value, 0) }

// Scaled returns x·v.
func (v Vector) Scaled(x float64) Vector { return v.apply(kernel.Times, update.Number, x) }

// Shifted returns v + x.
func (v Vector) Shifted(x float64) Vector { return v.apply(kernel.Plus, update.Number, x) }

// Sqrt returns the square root of v.
func (v Vector) Sqrt() Vector { return v.apply(kernel.Sqrt, v.value, 0) }

// Sign returns −1, 0 or 1.
func (v Vector) Sign() Vector { return v.apply(kernel.Sign, v.value, 0) }
