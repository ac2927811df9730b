package safetensors_test

import (
	"encoding/binary"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/descent/descent/datasets/internal/packed/packedtest"
	"github.com/descent/descent/datasets/safetensors"
)

var must = packedtest.Must

func open(t testing.TB, path string) *safetensors.File {
	t.Helper()
	f, err := safetensors.Open(path)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func withHeader(header string, dataSize int) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), make([]byte, dataSize))
}

// wantNumbers compares a tensor, read as T, with a slice of any type of number.
func wantNumbers[T any](t *testing.T, f *safetensors.File, name string, shape []int, numbers any) {
	t.Helper()
	want := []T{}
	for _, x := range reflect.ValueOf(numbers).Seq2() {
		want = append(want, x.Convert(reflect.TypeFor[T]()).Interface().(T))
	}
	e, _ := f.Find(name)
	got := make([]T, len(want))
	must(t, f.Read(e, got))
	if !cmp.Equal(got, want) || !slices.Equal(e.Shape, shape) {
		t.Errorf("%s is %v of shape %v, want %v of shape %v", name, got, e.Shape, want, shape)
	}
}

func TestPythonsFile(t *testing.T) {
	f := open(t, packedtest.Folder+"python.safetensors")
	for name, want := range packedtest.Samples {
		wantNumbers[float32](t, f, name, []int{2, 3}, want)
		wantNumbers[float64](t, f, name, []int{2, 3}, want)
		if name[0] != 'f' {
			wantNumbers[int64](t, f, name, []int{2, 3}, want)
		}
	}
	wantNumbers[float32](t, f, "bfloat16", []int{2, 3}, packedtest.Samples["float32"])
	wantNumbers[float64](t, f, "scalar", nil, []int{7})
	wantNumbers[float64](t, f, "empty", []int{0, 3}, []int{})
	if e, _ := f.Find("bfloat16"); e.Type != "BF16" || f.Metadata["format"] != "pt" || len(f.Entries) != 15 {
		t.Errorf("got the entries %v and the metadata %v", f.Entries, f.Metadata)
	}
	if _, found := f.Find("__metadata__"); found {
		t.Error("the metadata was found as a tensor")
	}
}

func TestEntriesAreInTheOrderOfTheirData(t *testing.T) {
	f := open(t, packedtest.File(t, withHeader(`{"a":{"dtype":"U8","shape":[],"data_offsets":[1,2]},"__metadata__":null,
		"b":{"dtype":"U8","shape":[0],"data_offsets":[1,1]},"c":{"dtype":"U8","shape":[],"data_offsets":[0,1]}}`, 2)))
	if got := f.Entries[0].Name + f.Entries[1].Name + f.Entries[2].Name; got != "cba" {
		t.Errorf("the order is %s", got)
	}
}

func TestBadReads(t *testing.T) {
	const path = packedtest.Folder + "python.safetensors"
	f := open(t, path)
	e, _ := f.Find("float16")
	for want, into := range map[string]any{
		"cannot hold": make([]int64, 6), "length 6, not 5": make([]float32, 5), "length 6, not 7": make([]float64, 7),
		"not []int": make([]int, 6), "not <nil>": nil,
	} {
		packedtest.Refused(t, f.Read(e, into), path, want)
	}
	packedtest.Refused(t, f.Read(safetensors.Entry{}, []float32{}), path, "no such tensor")
	must(t, f.Close())
	packedtest.Refused(t, f.Read(e, make([]float32, 6)), path, "closed")
}

const oneByte = `{"dtype":"U8","shape":[1],"data_offsets":[0,1]}`

var damaged = []struct {
	want string
	data []byte
}{
	{"does not begin", []byte("a,b,c\n1,2,3\n")},
	{"does not begin", withHeader(`[]`, 0)},
	{"does not begin", append(binary.LittleEndian.AppendUint64(nil, 100_000_001), '{')},
	{"cut short", append(binary.LittleEndian.AppendUint64(nil, 100_000_000), '{')},
	{"cut short", withHeader(`{"a":{"dtype":"U8","shape":[1000000000],"data_offsets":[0,1000000000]}}`, 1)},
	{"not valid JSON", withHeader(`{}{}`, 0)},
	{"not valid JSON", withHeader("{\"\xff\":"+oneByte+"}", 1)},
	{"repeated", withHeader(`{"a":`+oneByte+`,"\u0061":`+oneByte+`}`, 1)},
	{"repeated", withHeader(`{"__metadata__":{},"__metadata__":{}}`, 0)},
	{"map of strings", withHeader(`{"__metadata__":{"a":1}}`, 0)},
	{"lacks", withHeader(`{"a":null}`, 0)},
	{"lacks", withHeader(`{"a":{"dtype":"U8","data_offsets":[0,1]}}`, 1)},
	{"lacks", withHeader(`{"a":{"dtype":"U8","shape":[1.5],"data_offsets":[0,1]}}`, 1)},
	{"lacks", withHeader(`{"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1,2]}}`, 1)},
	{"save it as F32", withHeader(`{"a":{"dtype":"F8_E5M2","shape":[1],"data_offsets":[0,1]}}`, 1)},
	{"impossible", withHeader(`{"a":{"dtype":"U8","shape":[-1,-1],"data_offsets":[0,1]}}`, 1)},
	{"impossible", withHeader(`{"a":{"dtype":"U8","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`, 0)},
	{"impossible", withHeader(`{"a":{"dtype":"F64","shape":[2305843009213693952],"data_offsets":[0,0]}}`, 0)},
	{"overlap", withHeader(`{"a":`+oneByte+`,"b":`+oneByte+`}`, 1)},
	{"hole", withHeader(`{"a":{"dtype":"U8","shape":[1],"data_offsets":[1,2]}}`, 2)},
	{"do not fit", withHeader(`{"a":{"dtype":"F32","shape":[1],"data_offsets":[0,1]}}`, 1)},
	{"goes on", withHeader(`{"a":`+oneByte+`}`, 2)},
}

func TestDamagedFilesAreRefusedCheaply(t *testing.T) {
	for _, c := range damaged {
		packedtest.RefusedCheaply(t, c.data, c.want, safetensors.Open)
	}
}

func TestTruncation(t *testing.T) {
	packedtest.Truncations(t, packedtest.Stored(t, "python.safetensors"), "cut short", safetensors.Open)
}

func TestIs(t *testing.T) {
	whole := packedtest.Stored(t, "python.safetensors")
	for path, want := range map[string]bool{
		packedtest.File(t, whole): true, packedtest.File(t, whole[:9]): true, packedtest.File(t, whole[:8]): false,
		packedtest.File(t, []byte(`{"abcd":{}}`)): false, t.TempDir(): false, "absent": false,
	} {
		if safetensors.Is(path) != want {
			t.Errorf("Is(%s) is not %v", path, want)
		}
	}
}

// FuzzOpen confirms that every tensor of a file that opens can be read.
func FuzzOpen(f *testing.F) {
	f.Add(packedtest.Stored(f, "python.safetensors"))
	f.Add(packedtest.Stored(f, "go.safetensors"))
	for _, c := range damaged {
		f.Add(c.data)
	}
	path := packedtest.File(f, nil)
	f.Fuzz(func(t *testing.T, data []byte) {
		must(t, os.WriteFile(path, data, 0o600))
		file, err := safetensors.Open(path)
		if err != nil {
			packedtest.Refused(t, err, path, "")
			return
		}
		defer file.Close()
		for _, e := range file.Entries {
			count := 1
			for _, length := range e.Shape {
				count *= length
			}
			must(t, file.Read(e, make([]float64, count)))
		}
	})
}
