package batch_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"gorgonia.org/tensor"
	"pgregory.net/rapid"

	"github.com/descent/descent/datasets/batch"
	"github.com/descent/descent/graph/basic"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func dense(data any, shape ...int) *tensor.Dense {
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))
}

func ids(rows int) *tensor.Dense { return dense(basic.Range(0, rows), rows) }

// take returns the first tensor of up to n batches. It keeps their memory, so a later change would show.
func take(t rapid.TB, batches batch.Seq, n int) (taken [][]int) {
	t.Helper()
	for b, err := range batches {
		if err != nil {
			t.Fatal(err)
		}
		if taken = append(taken, b[0].Ints()); len(taken) == n {
			break
		}
	}
	return taken
}

func draw(random *rand.Rand) ([]*tensor.Dense, error) {
	return []*tensor.Dense{dense([]int{random.Int()}, 1)}, nil
}

func scramble(random *rand.Rand, b []*tensor.Dense) error {
	b[0].Ints()[0] ^= random.Int()
	return nil
}

func TestEachEpochHasEveryRowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, size := rapid.IntRange(1, 20).Draw(t, "rows"), rapid.IntRange(1, 30).Draw(t, "size")
		seen := slices.Concat(take(t, batch.Shuffled(size, rapid.Uint64().Draw(t, "seed"), 0, ids(rows)), rows)...)
		for epoch := range slices.Chunk(seen, rows) {
			if slices.Sort(epoch); len(seen) != rows*size || !slices.Equal(epoch, basic.Range(0, rows)) {
				t.Fatalf("an epoch has %v, of %d rows in all", epoch, len(seen))
			}
		}
	})
}

func TestEveryOrderIsAsLikely(t *testing.T) {
	counts := map[[3]int]int{}
	for _, epoch := range take(t, batch.Shuffled(3, 0, 0, ids(3)), 6000) {
		counts[[3]int(epoch)]++
	}
	for _, count := range counts {
		if count < 880 || count > 1120 { // These are four standard deviations from the mean.
			t.Fatal(counts)
		}
	}
}

func TestAResumedRunSeesTheSameBatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, size := ids(rapid.IntRange(1, 20).Draw(t, "rows")), rapid.IntRange(1, 30).Draw(t, "size")
		seed, first := rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 1e15).Draw(t, "first")
		later := rapid.IntRange(0, 20).Draw(t, "later")
		for name, from := range map[string]func(int) batch.Seq{
			"Shuffled": func(n int) batch.Seq { return batch.Shuffled(size, seed, n, data) },
			"Made":     func(n int) batch.Seq { return batch.Made(seed, n, draw) },
			"Changed":  func(n int) batch.Seq { return batch.Changed(batch.Shuffled(size, seed, n, data), seed, n, scramble) },
			"Ahead":    func(n int) batch.Seq { return batch.Ahead(batch.Made(seed, n, draw)) },
		} {
			want, resumed := take(t, from(first), later+5)[later:], from(first+later)
			for range 2 {
				if got := take(t, resumed, 5); !reflect.DeepEqual(got, want) {
					t.Fatalf("%s gives %v, want %v", name, got, want)
				}
			}
		}
		if !slices.Equal(data.Ints(), basic.Range(0, data.Size())) {
			t.Fatalf("the data became %v", data)
		}
	})
}

// A run that was saved by one version must resume in the next.
func TestTheOrderIsFixed(t *testing.T) {
	got, want := take(t, batch.Shuffled(4, 1, 0, ids(6)), 3), [][]int{{0, 3, 5, 2}, {4, 1, 2, 0}, {4, 5, 1, 3}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSeedsBatchesAndPurposesAreIndependent(t *testing.T) {
	seen := map[int]bool{}
	for seed := range uint64(10) {
		changed := batch.Changed(batch.Shuffled(1, seed, 0, ids(1)), seed, 0, scramble)
		for _, b := range slices.Concat(take(t, batch.Made(seed, 0, draw), 10), take(t, changed, 10)) {
			seen[b[0]] = true
		}
	}
	if len(seen) != 200 {
		t.Errorf("only %d of 200 numbers differ", len(seen))
	}
	if reflect.DeepEqual(take(t, batch.Shuffled(20, 1, 0, ids(20)), 1), take(t, batch.Shuffled(20, 2, 0, ids(20)), 1)) {
		t.Error("two seeds give the same order")
	}
}

func TestInOrder(t *testing.T) {
	for _, size := range []int{1, 2, 3, 6, 7, math.MaxInt} {
		want := slices.Collect(slices.Chunk(basic.Range(0, 6), size))
		plain := batch.InOrder(size, ids(6))
		for _, batches := range []batch.Seq{plain, batch.Ahead(plain)} {
			if got := take(t, batches, 100); !reflect.DeepEqual(got, want) || len(take(t, batches, 1)) != 1 {
				t.Errorf("size %d gives %v", size, got)
			}
		}
	}
}

func TestRowsOfAnyTypeStayTogether(t *testing.T) {
	tensors := []*tensor.Dense{
		ids(3), dense([]float32{1, 2, 3, 4, 5, 6}, 3, 1, 2), dense([]uint8{7, 8, 9}, 3, 1), dense([]bool{true, false, true}, 3),
		dense([]string{"a", "b", "c", "d", "e", "f"}, 3, 2), dense([]float64{}, 3, 0), dense([]string{}, 3, 0),
	}
	for _, size := range []int{1, 5} {
		for b, err := range batch.Shuffled(size, 1, 0, tensors...) {
			if err != nil {
				t.Fatal(err)
			}
			for i, source := range tensors {
				if b[i].Shape()[0] != size || !slices.Equal(b[i].Shape()[1:], source.Shape()[1:]) || b[i].Dtype() != source.Dtype() {
					t.Fatalf("tensor %d has shape %v and type %v", i, b[i].Shape(), b[i].Dtype())
				}
				width := source.Size() / 3
				for j := range size * width {
					if want := source.Get(b[0].Ints()[j/width]*width + j%width); b[i].Get(j) != want {
						t.Errorf("element %d of tensor %d is %v, want %v", j, i, b[i].Get(j), want)
					}
				}
			}
			break
		}
	}
}

func TestAnErrorIsYieldedOnce(t *testing.T) {
	view, _ := ids(4).Slice(tensor.S(1, 3))
	transposed := dense(basic.Range(0, 6), 2, 3)
	_ = transposed.T()
	good, broken := batch.Made(0, 0, draw), errors.New("broken")
	bad := batch.Made(0, 0, func(*rand.Rand) ([]*tensor.Dense, error) { return nil, broken })
	for i, c := range []struct {
		want    string
		batches batch.Seq
	}{
		{"size is 0", batch.Shuffled(0, 0, 0, ids(2))},
		{"size is -1", batch.InOrder(-1, ids(2))},
		{"at least one tensor", batch.InOrder(1)},
		{"tensor 1 of the batches is nil", batch.InOrder(1, ids(2), nil)},
		{"has 3 rows, but must have 2", batch.Shuffled(1, 0, 0, ids(2), ids(3))},
		{"at least one row", batch.InOrder(1, tensor.New(tensor.FromScalar(1.0)))},
		{"at least one row", batch.InOrder(1, &tensor.Dense{})},
		{"at least one row", batch.Shuffled(1, 0, 0, ids(0))},
		{"Materialize", batch.InOrder(1, view.(*tensor.Dense))},
		{"Materialize", batch.InOrder(1, transposed)},
		{"column-major", batch.InOrder(1, tensor.New(tensor.WithShape(2, 2), tensor.AsFortran([]int{1, 2, 3, 4})))},
		{"too far", batch.Shuffled(2, 0, math.MaxInt, ids(2))},
		{"batch is -1", batch.Shuffled(1, 0, -1, ids(2))},
		{"batch is -1", batch.Made(0, -1, draw)},
		{"batch is -1", batch.Changed(good, 0, -1, scramble)},
		{"not nil", batch.Made(0, 0, nil)},
		{"not nil", batch.Changed(nil, 0, 0, scramble)},
		{"not nil", batch.Changed(good, 0, 0, nil)},
		{"not nil", batch.Ahead(nil)},
		{"broken", bad},
		{"broken", batch.Ahead(batch.Changed(bad, 0, 0, scramble))},
		{"broken", batch.Changed(good, 0, 0, func(*rand.Rand, []*tensor.Dense) error { return broken })},
	} {
		count := 0
		for _, err := range c.batches {
			if count++; count > 1 || err == nil || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("case %d: result %d has the error %v, want %q", i, count, err, c.want)
			}
		}
		if count == 0 {
			t.Errorf("case %d yields nothing, want %q", i, c.want)
		}
	}
}

func BenchmarkShuffled(b *testing.B) {
	const rows = 60_000
	batches := batch.Shuffled(128, 1, 0, dense(make([]float32, rows*784), rows, 784), ids(rows))
	b.ResetTimer()
	n := 0
	for _, err := range batches {
		if n++; n == b.N || err != nil {
			break
		}
	}
}
