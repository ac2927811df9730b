package batch_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets/batch"
)

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// The clock is synctest's, so the times are exact.
func TestAheadOverlapsOneBatchAndEndsWithTheLoop(t *testing.T) {
	for _, panics := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var begun, ended atomic.Int64
			slow := func(yield func([]*tensor.Dense, error) bool) {
				defer ended.Add(1)
				for more := true; more; more = yield(nil, nil) {
					begun.Add(1)
					time.Sleep(time.Second)
				}
			}
			start, used := time.Now(), 0
			got := recovered(func() {
				for _, err := range batch.Ahead(slow) {
					if used++; used == 4 && panics {
						panic("in the loop")
					} else if used == 4 || err != nil {
						break
					}
					time.Sleep(3 * time.Second)
				}
			})
			if took := time.Since(start); took != 11*time.Second || begun.Load() != 5 || ended.Load() != 1 || (got != nil) != panics {
				t.Errorf("it took %v, began %d batches, ended %d times and panicked with %v", took, begun.Load(), ended.Load(), got)
			}
		})
	}
}

func TestAPanicInTheSourceReachesTheCaller(t *testing.T) {
	source := func(yield func([]*tensor.Dense, error) bool) {
		yield(nil, nil)
		panic("in the source")
	}
	for _, breaks := range []bool{false, true} {
		used := 0
		got := recovered(func() {
			for _, err := range batch.Ahead(source) {
				if used++; breaks || err != nil {
					break
				}
			}
		})
		if got != "in the source" || used != 1 {
			t.Errorf("got the panic %v after %d batches", got, used)
		}
	}
}
