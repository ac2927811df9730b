package batch

import (
	"errors"
	"sync"

	"gorgonia.org/tensor"
)

// Ahead prepares the next batch on another goroutine while the caller works on this one.
// That goroutine has ended by the time the caller's loop does, however it is left.
// If the source panics, so does the loop, with the same value.
func Ahead(batches Seq) Seq {
	if batches == nil {
		return failed(errors.New("batch.Ahead needs batches, not nil"))
	}
	type result struct {
		batch []*tensor.Dense
		err   error
	}
	return func(yield func([]*tensor.Dense, error) bool) {
		results, stop := make(chan result), make(chan struct{})
		var worker sync.WaitGroup
		var panicked any
		worker.Go(func() {
			defer close(results)
			defer func() { panicked = recover() }()
			for batch, err := range batches {
				select {
				case results <- result{batch, err}:
				case <-stop:
					return
				}
			}
		})
		defer func() {
			close(stop)
			worker.Wait()
			if panicked != nil {
				panic(panicked)
			}
		}()
		for r := range results {
			if !yield(r.batch, r.err) || r.err != nil {
				return
			}
		}
	}
}
