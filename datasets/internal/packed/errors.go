package packed

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// ErrShort says that a file ends too early.
var ErrShort = errors.New("it is cut short: copy or download it again")

// Damaged adds the cure to a fault in a file's contents.
func Damaged(fault error) error {
	return fmt.Errorf("it is damaged (%w): copy or download it again", fault)
}

// ReadError explains why a read failed: the system refused, the file ended, or it would not decompress.
func ReadError(err error) error {
	if refusal, ok := errors.AsType[*fs.PathError](err); ok {
		return refusal.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrShort
	}
	return Damaged(err)
}
