package compiler

import (
	"errors"
	"fmt"
	"slices"
)

// verify walks through the plan in the order of a run, and checks the rules that make it
// compute what its terms say. It trusts none of the choices that led to the plan, so a
// fault in one of them gives an error and not a wrong number.
func (p *plan) verify() error {
	for _, ps := range slices.Concat(p.setup, p.run) {
		holders := make([]*value, len(ps.buffers))
		for _, t := range ps.terms {
			if err := ps.verify(t, holders); err != nil {
				return fmt.Errorf("the machine has compiled this graph wrongly, because %w: please report that, and use gorgonia's TapeMachine meanwhile", err)
			}
		}
	}
	return nil
}

// verify checks one term, and notes that it has run. holders has the value that each of
// the pass's buffers holds.
func (p *pass) verify(t *term, holders []*value) (err error) {
	t.operands(func(x *value, streamed bool) {
		buffer, local := p.local[x]
		switch {
		case x.written < len(x.terms):
			err = errors.New("a value is read before it is complete")
		case x.writtenIn == p && !streamed:
			err = errors.New("all of a value is read while its tiles are being written")
		case local && holders[buffer] != x, !local && !x.stored:
			err = errors.New("a value is read after its memory was given to another")
		}
	})
	v := t.at[result].of
	buffer, local := p.local[v]
	if t == v.terms[0] && v.written == len(v.terms) { // each pass may compute it again
		v.written = 0
	}
	switch {
	case v.written == len(v.terms) || v.terms[v.written] != t:
		return errors.New("the terms of a sum are out of order")
	case v.written > 0 && v.writtenIn == p && v.period == 0 && (!t.reduces() || !t.previous.reduces()):
		return errors.New("the terms of a sum write over each other's tiles")
	case v.written > 0 && local && holders[buffer] != v:
		return errors.New("a sum is added to after its memory was given to another")
	case !t.inBounds():
		return errors.New("a loop leaves its array")
	}
	if v.written, v.writtenIn = v.written+1, p; local {
		holders[buffer] = v
	}
	return err
}

// inBounds reports whether t's loops stay within each of its values.
func (t *term) inBounds() bool {
	for slot, at := range t.at {
		last := at.offset
		for _, l := range t.loops {
			last += (l.size - 1) * l.stride[slot]
		}
		if at.of != nil && last >= at.of.size {
			return false
		}
	}
	return true
}
