package idx_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/descent/descent/datasets/idx"
	"github.com/descent/descent/datasets/internal/packed/packedtest"
)

var stored = []string{"uint8.idx", "uint8.idx.gz", "int8.idx", "int16.idx", "int32.idx", "float32.idx", "float64.idx"}

func gzipped(t *testing.T, data string) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, err := w.Write([]byte(data))
	packedtest.Must(t, err)
	packedtest.Must(t, w.Close())
	return file.Bytes()
}

func TestEveryType(t *testing.T) {
	for _, name := range stored {
		got, err := idx.Read(packedtest.Folder + name)
		packedtest.Must(t, err)
		dtype, _, _ := strings.Cut(name, ".")
		packedtest.Equal(t, name, got, packedtest.Samples[dtype], 2, 3)
	}
}

// The header is that of MNIST's 10,000 test images of 28×28 pixels.
func TestImages(t *testing.T) {
	pixels := strings.Repeat("1234567", 10_000*28*4)
	file := "\x00\x00\x08\x03\x00\x00\x27\x10\x00\x00\x00\x1c\x00\x00\x00\x1c" + pixels
	for _, data := range [][]byte{[]byte(file), gzipped(t, file)} {
		got, err := idx.Read(packedtest.File(t, data))
		packedtest.Must(t, err)
		if got.Shape().Eq([]int{10_000, 28, 28}) && string(got.Uint8s()) == pixels {
			continue
		}
		t.Errorf("the images differ, with shape %v", got.Shape())
	}
}

func TestRefusals(t *testing.T) {
	for want, data := range map[string]string{
		"not an IDX file": "<html>Not found</html>",
		"cut short":       "\x00\x00\x0e\x01\xff\xff\xff\xff12345678",
		"impossible":      "\x00\x00\x08\x02\xff\xff\xff\xff\xff\xff\xff\xff",
		"goes on":         "\x00\x00\x08\x01\x00\x00\x00\x0112",
	} {
		packedtest.RefusedCheaply(t, []byte(data), want, idx.Read)
		packedtest.RefusedCheaply(t, gzipped(t, data), want, idx.Read)
	}
	data := packedtest.Stored(t, "uint8.idx.gz")
	data[len(data)-8]++
	packedtest.RefusedCheaply(t, data, "checksum", idx.Read)
}

func TestTruncation(t *testing.T) {
	for _, name := range stored {
		packedtest.Truncations(t, packedtest.Stored(t, name), "cut short", idx.Read)
	}
}

func FuzzRead(f *testing.F) { packedtest.Fuzz(f, "*.idx*", idx.Read) }
