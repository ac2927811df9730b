package table

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/descent/descent/datasets/internal/progress"
	"github.com/descent/descent/graph/basic/message"
)

// openStream returns the text of r, decompressed and in UTF-8.
func openStream(ctx context.Context, r io.Reader, f Format, report *draft) (*stream, error) {
	if f.Progress != nil {
		r = progress.Reader(r, func(done int64) {
			if ctx.Err() == nil { // or else the caller has moved on
				f.Progress(done)
			}
		})
	}
	text := bufio.NewReader(r)
	if startsWith(text, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return nil, readError(err)
		}
		text = bufio.NewReader(unzipped)
	}
	if startsWith(text, zipMagic) {
		return openSheet(ctx, text, f, report)
	}
	if startsWith(text, oldExcelMagic) {
		return nil, errors.New("the file is an old .xls workbook, or has a password: save it as .xlsx without one, or as CSV")
	}
	for _, format := range binaryFormats {
		if startsWith(text, format.magic) {
			return nil, wrongFormat(format.name)
		}
	}
	if f.Sheet != "" {
		return nil, message.Errorf("the file is not an .xlsx workbook, so it has no sheets: leave out Format.Sheet")
	}
	charset, err := f.charset()
	r = text
	switch {
	case startsWith(text, "\xef\xbb\xbf"):
		_, _ = text.Discard(3) // the decoder would only slow UTF-8 down
	case charset != encoding.Nop || startsWith(text, "\xff\xfe", "\xfe\xff"):
		r = transform.NewReader(text, unicode.BOMOverride(charset.NewDecoder()))
	}
	if f.patience > 0 {
		r = &timeoutReader{r: r, patience: f.patience}
	}
	return &stream{ctx: ctx, r: r, line: 1}, err
}

func (f Format) charset() (encoding.Encoding, error) {
	if f.Encoding == "" {
		return encoding.Nop, nil
	}
	charset, err := htmlindex.Get(f.Encoding)
	if err != nil {
		return encoding.Nop, message.Errorf("%s is not a known encoding: give Format.Encoding a name such as windows-1252, latin2, shift_jis or utf-16le", quote(f.Encoding))
	}
	return charset, nil
}

func startsWith(r *bufio.Reader, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		// A byte at a time, or it would wait for more than a slow pipe's first row.
		for n := 1; n <= len(prefix); n++ {
			start, _ := r.Peek(n) // an error recurs at the next read
			if string(start) != prefix[:n] {
				return false
			}
		}
		return true
	})
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return fmt.Errorf("the file is damaged or cut short (%w): get a fresh copy", err)
	}
	return fmt.Errorf("cannot read the file: %w", err)
}
