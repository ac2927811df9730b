package safetensors_test

import (
	"bytes"
	"flag"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/descent/descent/datasets/internal/packed/packedtest"
	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph/basic/memtest"
)

var update = flag.Bool("update", false, "write go.safetensors again, for files.py to check")

// files.py confirms that Python reads the stored file, whose F64 follows an odd number of F32s.
func TestWriteGivesTheStoredBytes(t *testing.T) {
	path := packedtest.File(t, nil)
	if *update {
		path = packedtest.Folder + "go.safetensors"
	}
	must(t, safetensors.Write(path, []safetensors.Tensor{
		{Name: "weights", Shape: []int{1, 3}, Data: []float32{0, 1, -2.5}},
		{Name: `b "é" <1>`, Shape: []int{2}, Data: []float64{0.1, math.Inf(-1)}},
		{Name: "empty", Shape: []int{0, 3}, Data: []float32(nil)},
		{Name: "step", Data: []int64{math.MaxInt64}},
	}, map[string]string{"note": "two\nlines", "format": "pt"}))
	got, err := os.ReadFile(path)
	must(t, err)
	if want := packedtest.Stored(t, "go.safetensors"); !bytes.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	wantNumbers[int64](t, open(t, path), "step", nil, []int64{math.MaxInt64})
}

func TestNoTensors(t *testing.T) {
	path := packedtest.File(t, nil)
	must(t, safetensors.Write(path, nil, nil))
	if f := open(t, path); len(f.Entries)+len(f.Metadata) > 0 {
		t.Errorf("got %v and %v", f.Entries, f.Metadata)
	}
}

func TestARefusedWriteLeavesTheOldFile(t *testing.T) {
	path, one := packedtest.File(t, []byte("old")), []float32{1}
	for want, tensors := range map[string][]safetensors.Tensor{
		"repeated":  {{Name: "a", Data: one}, {Name: "a", Data: one}},
		"reserved":  {{Name: "__metadata__", Data: one}},
		"UTF-8":     {{Name: "\xff", Data: one}},
		"not []int": {{Data: []int{1}}},
		"not <nil>": {{}},
		"[2]":       {{Shape: []int{2}, Data: one}},
		"[-1 -1]":   {{Shape: []int{-1, -1}, Data: one}},
	} {
		packedtest.Refused(t, safetensors.Write(path, tensors, nil), path, want)
	}
	packedtest.Refused(t, safetensors.Write(path, nil, map[string]string{"a": "\xff"}), path, "UTF-8")
	if got, _ := os.ReadFile(path); string(got) != "old" {
		t.Errorf("the file holds %q", got)
	}
}

func ramp(length int) []float32 {
	data := make([]float32, length)
	for i := range data {
		data[i] = float32(i)
	}
	return data
}

func TestTheNumbersAreNotCopied(t *testing.T) {
	path, data := packedtest.File(t, nil), ramp(1<<21+1)
	got := make([]float32, len(data))
	allocated := memtest.Bytes(t, func() {
		must(t, safetensors.Write(path, []safetensors.Tensor{{Shape: []int{len(data)}, Data: data}}, nil))
		f := open(t, path)
		must(t, f.Read(f.Entries[0], got))
	})
	if same := slices.Equal(got, data); !same || allocated > 1<<20 {
		t.Errorf("the same numbers: %v, with %d bytes allocated", same, allocated)
	}
}

func BenchmarkFile(b *testing.B) {
	path, data := packedtest.File(b, nil), ramp(100_000_000)
	b.Run("write", func(b *testing.B) {
		b.SetBytes(int64(4 * len(data)))
		for b.Loop() {
			must(b, safetensors.Write(path, []safetensors.Tensor{{Shape: []int{len(data)}, Data: data}}, nil))
		}
	})
	b.Run("read", func(b *testing.B) {
		must(b, safetensors.Write(path, []safetensors.Tensor{{Shape: []int{len(data)}, Data: data}}, nil))
		f := open(b, path)
		b.SetBytes(int64(4 * len(data)))
		for b.Loop() {
			must(b, f.Read(f.Entries[0], data))
		}
	})
}
