// Package batch makes the sequences of batches that a training loop ranges over.
//
// Whatever is random in batch n depends only on a seed and n. So a run that resumes
// with first set to its step sees the batches that it would have seen without the pause.
package batch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"

	"gorgonia.org/tensor"
)

// A Seq yields batches, and ends after an error. A batch's tensors are fresh, and never
// change after they are yielded. Each loop over a Seq starts from its beginning.
type Seq = iter.Seq2[[]*tensor.Dense, error]

// Made yields what build returns, without end, counting from batch first.
// The generator that it passes depends only on the seed and the batch's number.
func Made(seed uint64, first int, build func(random *rand.Rand) ([]*tensor.Dense, error)) Seq {
	if build == nil {
		return failed(errors.New("batch.Made needs a function, not nil"))
	}
	if err := checkFirst(first); err != nil {
		return failed(err)
	}
	return func(yield func([]*tensor.Dense, error) bool) {
		for n := first; ; n++ {
			batch, err := build(generator("make", seed, n))
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// Changed lets change alter each batch, in place or by replacing its tensors, as for
// augmentation. It is seeded as [Made] is, so first must be the one that batches was given.
// Two calls of Changed on one sequence need different seeds to be independent.
func Changed(batches Seq, seed uint64, first int, change func(random *rand.Rand, batch []*tensor.Dense) error) Seq {
	if batches == nil || change == nil {
		return failed(errors.New("batch.Changed needs batches and a function, not nil"))
	}
	if err := checkFirst(first); err != nil {
		return failed(err)
	}
	return func(yield func([]*tensor.Dense, error) bool) {
		n := first
		for batch, err := range batches {
			if err == nil {
				err = change(generator("change", seed, n), batch)
			}
			if !yield(batch, err) || err != nil {
				return
			}
			n++
		}
	}
}

// generator takes a purpose, so that one seed can serve for shuffling, making and changing.
func generator(purpose string, seed uint64, n int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(n))
	copy(key[16:], purpose)
	return rand.New(rand.NewChaCha8(key))
}

func checkFirst(first int) error {
	if first < 0 {
		return fmt.Errorf("the first batch is %d, but must be 0 or more", first)
	}
	return nil
}

func failed(err error) Seq {
	return func(yield func([]*tensor.Dense, error) bool) { yield(nil, err) }
}
