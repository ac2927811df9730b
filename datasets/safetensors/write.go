package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/descent/descent/datasets/internal/packed"
	"github.com/descent/descent/graph/basic/atomicfile"
)

// A Tensor is a named array for [Write].
type Tensor struct {
	Name  string
	Shape []int // empty for a scalar
	Data  any   // a []float32, []float64 or []int64, in row-major order
}

// Write replaces the file, whole or not at all, with the tensors in their given order.
// It makes no copy of the numbers, and the same input always gives the same bytes.
func Write(path string, tensors []Tensor, metadata map[string]string) error {
	parts, err := encode(tensors, metadata)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return atomicfile.Write(path, parts...)
}

// encode returns the parts of the file: the header's length, the header, and each tensor's bytes.
func encode(tensors []Tensor, metadata map[string]string) ([][]byte, error) {
	var members, data [][]byte
	for key, value := range metadata {
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return nil, fmt.Errorf("metadata %q is not UTF-8: encode it, as with base64", key)
		}
	}
	if len(metadata) > 0 {
		members = append(members, member(metadataKey, metadata))
	}
	var offset int64
	taken := map[string]bool{metadataKey: true}
	for _, t := range tensors {
		if taken[t.Name] || !utf8.ValidString(t.Name) {
			return nil, fmt.Errorf("the name %q is repeated, reserved or not UTF-8: choose another", t.Name)
		}
		taken[t.Name] = true
		dtype, raw, err := t.encode()
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", t.Name, err)
		}
		end := offset + int64(len(raw))
		shape := append([]int{}, t.Shape...) // JSON would spell a nil shape as null.
		members = append(members, member(t.Name, record{dtype, shape, []int64{offset, end}}))
		data, offset = append(data, raw), end
	}
	header := fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
	for len(header)%8 != 0 { // Readers that map the file want the data aligned.
		header = append(header, ' ')
	}
	if len(header) > maxHeader {
		return nil, errors.New("the header would pass the format's limit of 100 MB: store less metadata")
	}
	return append([][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header}, data...), nil
}

func (t Tensor) encode() (dtype string, raw []byte, err error) {
	switch data := t.Data.(type) {
	case []float32:
		dtype, raw = "F32", packed.LittleEndian(data)
	case []float64:
		dtype, raw = "F64", packed.LittleEndian(data)
	case []int64:
		dtype, raw = "I64", packed.LittleEndian(data)
	default:
		return "", nil, fmt.Errorf("its Data must be a []float32, []float64 or []int64, not %T", data)
	}
	length := len(raw) / kinds[dtype].Size()
	if count, err := packed.Count(t.Shape); err != nil || count != length {
		return "", nil, fmt.Errorf("its Shape %v must multiply to the length of its Data, which is %d", t.Shape, length)
	}
	return dtype, raw, nil
}

// member spells one member of a JSON object. Strings and integers cannot fail to marshal.
func member(name string, value any) []byte {
	object, _ := json.Marshal(map[string]any{name: value})
	return object[1 : len(object)-1]
}
