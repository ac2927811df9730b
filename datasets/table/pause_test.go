package table_test

import (
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
)

// Each case's text is sent a byte at a time, with a pause after each.
func TestSlowRowsComeOutAtOnceAndUnchanged(t *testing.T) {
	for _, c := range []struct {
		name, inputs, text string
		want               []float64
		late               int // values that may wait for the end
	}{
		{"plain", "a b", "a,b\n1,2\n3,4\n", []float64{1, 2, 3, 4}, 0},
		{"unfinished line", "a b", "a,b\n1,2\n3,45", []float64{1, 2, 3, 45}, 2},
		{"no header", "1 2", "1.5,2\n3,4\n", []float64{1.5, 2, 3, 4}, 0},
		{"title and units", "a b", "Sales\n2024\n\nb;a\r\nkg;m\r\n1,5;2\r\n3;4\r\n", []float64{2, 1.5, 4, 3}, 0},
		{"cell of two lines", "a b", "a,note,b\n1,x,2\n3,\"x\n5,y\",4\n", []float64{1, 2, 3, 4}, 0},
		{"mark settled later", "a b", "a;b\n1.250;2\n3,5;4\n", []float64{1250, 2, 3.5, 4}, 0},
		{"row names", "a b", "a b\n\"1\" 1 2\n\"2\" 3 4\n", []float64{1, 2, 3, 4}, 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			schema := datasets.Schema{Target: datasets.Column{Name: "y"}}
			for name := range strings.FieldsSeq(c.inputs) {
				schema.Inputs = append(schema.Inputs, datasets.Column{Name: name})
			}
			var got []float64
			var count atomic.Int64
			r, w := io.Pipe()
			done := make(chan error, 1)
			go func() {
				_, err := table.Scan(t.Context(), r, schema, table.ScanOptions{Patience: time.Microsecond}, workers(func(b *table.Batch) error {
					if b.Set != nil {
						got = append(got, b.Set.X.Float64s()...)
						count.Store(int64(len(got)))
					}
					return nil
				}))
				r.Close()
				done <- err
			}()
			for _, b := range []byte(c.text) {
				_, _ = w.Write([]byte{b}) // it fails only if the scan has
				time.Sleep(2 * time.Millisecond)
			}
			for start := time.Now(); int(count.Load()) < len(c.want)-c.late && time.Since(start) < 10*time.Second; {
				time.Sleep(time.Millisecond)
			}
			early := int(count.Load())
			w.Close()
			if err := <-done; err != nil || !slices.Equal(got, c.want) || early < len(c.want)-c.late {
				t.Errorf("got %v (%v), %d of them before the end; want %v", got, err, early, c.want)
			}
		})
	}
}
