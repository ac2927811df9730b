package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/descent/descent/datasets/internal/packed"
)

// A file is the length of its header, the header as JSON, and then the data.
const (
	lengthSize  = 8
	maxHeader   = 100_000_000
	metadataKey = "__metadata__"
)

var kinds = map[string]packed.Kind{
	"F16": packed.Float16, "BF16": packed.BFloat16, "F32": packed.Float32, "F64": packed.Float64,
	"I8": packed.Int8, "I16": packed.Int16, "I32": packed.Int32, "I64": packed.Int64,
	"U8": packed.Uint8, "U16": packed.Uint16, "U32": packed.Uint32, "U64": packed.Uint64,
	"BOOL": packed.Bool,
}

// A record is what the header says of one tensor.
type record struct {
	Type    string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
}

// headerLength fails unless the file begins with a plausible length and a brace.
func headerLength(file io.Reader) (int64, error) {
	var start [lengthSize + 1]byte
	if _, err := io.ReadFull(file, start[:]); err != nil {
		return 0, packed.ReadError(err)
	}
	length := binary.LittleEndian.Uint64(start[:])
	if length < 2 || length > maxHeader || start[lengthSize] != '{' {
		return 0, errors.New("it does not begin as a safetensors file does: in Python, write it with safetensors' save_file")
	}
	return int64(length), nil
}

func (f *File) readHeader() error {
	length, err := headerLength(f.file)
	if err != nil {
		return err
	}
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if f.dataStart = lengthSize + length; f.dataStart > info.Size() {
		return packed.ErrShort
	}
	header := make([]byte, length)
	if _, err := f.file.ReadAt(header, lengthSize); err != nil {
		return packed.ReadError(err)
	}
	if err := f.parseHeader(header); err != nil {
		return packed.Damaged(err)
	}
	return checkLayout(f.Entries, info.Size()-f.dataStart)
}

// parseHeader takes the members one by one, since a map would hide a repeated name.
func (f *File) parseHeader(header []byte) error {
	if !utf8.Valid(header) || !json.Valid(header) {
		return errors.New("the header is not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(header))
	_, _ = decoder.Token() // Valid JSON gives its brace, and then its keys, without fail.
	seen := map[string]bool{}
	for decoder.More() {
		key, _ := decoder.Token()
		name, _ := key.(string)
		var r record
		switch {
		case seen[name]:
			return fmt.Errorf("the name %q is repeated", name)
		case name == metadataKey:
			if decoder.Decode(&f.Metadata) != nil {
				return errors.New("the metadata is not a map of strings")
			}
		case decoder.Decode(&r) != nil || r.Type == "" || r.Shape == nil || len(r.Offsets) != 2:
			return fmt.Errorf("tensor %q lacks a type, a shape or two offsets", name)
		default:
			f.Entries = append(f.Entries, Entry{name, r.Type, r.Shape, r.Offsets[0], r.Offsets[1]})
		}
		seen[name] = true
	}
	slices.SortStableFunc(f.Entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.begin, b.begin), cmp.Compare(a.end, b.end))
	})
	return nil
}

// checkLayout confirms that the entries cover the data exactly, each with the bytes that its shape needs.
func checkLayout(entries []Entry, dataSize int64) error {
	var end int64
	for _, e := range entries {
		kind, known := kinds[e.Type]
		count, err := packed.Count(e.Shape)
		size := int64(count * kind.Size())
		switch {
		case !known:
			return fmt.Errorf("tensor %q has the unsupported type %q: save it as F32", e.Name, e.Type)
		case err != nil:
			return packed.Damaged(fmt.Errorf("tensor %q: %w", e.Name, err))
		case e.begin != end:
			return packed.Damaged(fmt.Errorf("there is a hole or an overlap before tensor %q", e.Name))
		case e.end < e.begin || e.end-e.begin != size:
			return packed.Damaged(fmt.Errorf("the offsets of tensor %q do not fit its shape %v", e.Name, e.Shape))
		case e.end > dataSize:
			return packed.ErrShort
		}
		end = e.end
	}
	if end < dataSize {
		return packed.Damaged(errors.New("it goes on after its last tensor"))
	}
	return nil
}
