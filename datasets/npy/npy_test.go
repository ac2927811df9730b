package npy_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/datasets/internal/packed/packedtest"
	"github.com/descent/descent/datasets/npy"
	"github.com/descent/descent/graph/basic"
)

var must = packedtest.Must

func withHeader(header string, data ...byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), []byte(header), data)
}

func withShape(shape string, data ...byte) []byte {
	return withHeader("{'descr': '|u1', 'fortran_order': False, 'shape': "+shape+", }", data...)
}

// archive holds the same data under each name.
func archive(t *testing.T, method uint16, data []byte, names ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, name := range names {
		member, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		must(t, err)
		_, err = member.Write(data)
		must(t, err)
	}
	must(t, w.Close())
	return file.Bytes()
}

func TestVersions(t *testing.T) {
	for _, name := range []string{"version1.npy", "version2.npy", "version3.npy"} {
		got, err := npy.Read(packedtest.Folder + name)
		must(t, err)
		packedtest.Equal(t, name, got, packedtest.Samples["float32"], 2, 3)
	}
}

func TestTypesAndLayouts(t *testing.T) {
	arrays, err := npy.ReadArchive(packedtest.Folder + "compressed.npz")
	must(t, err)
	for name, want := range packedtest.Samples {
		packedtest.Equal(t, name, arrays[name], want, 2, 3)
		packedtest.Equal(t, "big-endian "+name, arrays["big-endian "+name], want, 2, 3)
	}
	packedtest.Equal(t, "fortran", arrays["fortran"], basic.Range(0, 24), 2, 3, 1, 4)
	packedtest.Equal(t, "scalar", arrays["scalar"], 7.0)
	packedtest.Equal(t, "single", arrays["single"], []float64{7}, 1)
	if empty := arrays["empty"]; !slices.Equal(empty.Shape(), []int{0, 3}) || empty.Dtype().String() != "float64" {
		t.Errorf("the empty array has shape %v and type %v", empty.Shape(), empty.Dtype())
	}
}

func TestUncompressedArchive(t *testing.T) {
	arrays, err := npy.ReadArchive(packedtest.Folder + "stored.npz")
	must(t, err)
	packedtest.Equal(t, "arr_0", arrays["arr_0"], packedtest.Samples["float32"], 2, 3)
	packedtest.Equal(t, "y", arrays["y"], packedtest.Samples["int64"], 2, 3)
}

func TestOtherWritersHeaders(t *testing.T) {
	for _, header := range []string{
		`{'descr': '|u1', 'fortran_order': True, 'shape': (2L, 2L), }`,
		`{"shape":(2,2,),"fortran_order":True,"descr":"u1"}`,
	} {
		got, err := npy.Read(packedtest.File(t, withHeader(header, 1, 2, 3, 4)))
		must(t, err)
		packedtest.Equal(t, header, got, []uint8{1, 3, 2, 4}, 2, 2)
	}
}

func TestALargeCompressedArray(t *testing.T) {
	want := bytes.Repeat([]byte("1234567"), 100_000)
	arrays, err := npy.ReadArchive(packedtest.File(t, archive(t, zip.Deflate, withShape("(700000,)", want...), "a.npy")))
	must(t, err)
	if !bytes.Equal(arrays["a"].Uint8s(), want) {
		t.Error("the numbers differ")
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"Python objects", packedtest.Stored(t, "objects.npy")},
		{"np.unique", packedtest.Stored(t, "strings.npy")},
		{"structured", packedtest.Stored(t, "structured.npy")},
		{`"c16"`, packedtest.Stored(t, "complex.npy")},
		{"ReadArchive", packedtest.Stored(t, "stored.npz")},
		{"version 1 to 3", []byte("\x93NUMPY\x04\x00\x00\x00\x00\x00")},
		{"too long", []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff")},
		{"lacks", withHeader("{}")},
		{"lacks", withShape("(-1,)")},
		{"lacks", withShape("("+strings.Repeat("1,", 100)+")", 0)},
		{"impossible", withShape("(99999999999999999999,)")},
		{"impossible", withShape("(0, 4294967296, 4294967296)")},
		{"cut short", withShape("(1000000, 1000000)", 1, 2, 3)},
		{"goes on", withShape("(2,)", 1, 2, 3)},
		{"2^63", withHeader("{'descr': '>u8', 'fortran_order': False, 'shape': ()}", 128, 0, 0, 0, 0, 0, 0, 0)},
	} {
		packedtest.RefusedCheaply(t, c.data, c.want, npy.Read)
		for _, method := range []uint16{zip.Store, zip.Deflate} {
			packedtest.RefusedCheaply(t, archive(t, method, c.data, "a.npy"), c.want, npy.ReadArchive)
		}
	}
}

func TestRefusedArchives(t *testing.T) {
	var boastful bytes.Buffer
	w := zip.NewWriter(&boastful)
	member, err := w.CreateRaw(&zip.FileHeader{Name: "a.npy", CompressedSize64: 1 << 31, UncompressedSize64: 1 << 31})
	must(t, err)
	_, err = member.Write(withShape(fmt.Sprintf("(%d,)", 1<<30)))
	must(t, err)
	must(t, w.Close())
	for want, data := range map[string][]byte{
		`"a": it is cut short`: boastful.Bytes(),
		"npy.Read":             packedtest.Stored(t, "version1.npy"),
		"two arrays":           archive(t, zip.Store, withShape("()", 1), "a.npy", "a"),
		"checksum":             bytes.Replace(archive(t, zip.Store, withShape("(4,)", []byte("good")...), "a.npy"), []byte("good"), []byte("evil"), 1),
	} {
		packedtest.RefusedCheaply(t, data, want, npy.ReadArchive)
	}
}

func TestTruncation(t *testing.T) {
	for _, name := range []string{"version1.npy", "version3.npy"} {
		packedtest.Truncations(t, packedtest.Stored(t, name), "cut short", npy.Read)
	}
	for _, name := range []string{"stored.npz", "compressed.npz"} {
		packedtest.Truncations(t, packedtest.Stored(t, name), "not a whole", npy.ReadArchive)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(withHeader(`{'descr': '>i2', 'fortran_order': True, 'shape': (2, 1, 2), }`, make([]byte, 8)...))
	packedtest.Fuzz(f, "*.npy", npy.Read)
}

func FuzzReadArchive(f *testing.F) { packedtest.Fuzz(f, "*.npz", npy.ReadArchive) }
