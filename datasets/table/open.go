package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/descent/descent/datasets/internal/progress"
)

// openStream returns the text of r, decompressed and in UTF-8.
func openStream(ctx context.Context, r io.Reader, f Format) (*stream, error) {
	if f.Progress != nil {
		r = progress.Reader(r, func(done int64) {
			if ctx.Err() == nil { // or else the caller has moved on
				f.Progress(done)
			}
		})
	}
	text := bufio.NewReader(r)
	if startsWith(text, "\x1f\x8b") {
		text = bufio.NewReader(&gunzip{source: text})
	}
	for _, format := range binaryFormats {
		if startsWith(text, format.magic) {
			return nil, wrongFormat(format.name)
		}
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
		r = &patientReader{r: r, patience: f.patience}
	}
	return &stream{ctx: ctx, r: r, line: 1}, err
}

func (f Format) charset() (encoding.Encoding, error) {
	if f.Encoding == "" {
		return encoding.Nop, nil
	}
	charset, err := htmlindex.Get(f.Encoding)
	if err != nil {
		return encoding.Nop, fmt.Errorf("%s is not a known encoding: give Format.Encoding a name such as windows-1252, latin2, shift_jis or utf-16le", quote(f.Encoding))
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

// A gunzip decompresses one gzip member after another. Unlike a gzip.Reader it
// passes over the zeros with which tapes and some archivers pad them.
type gunzip struct {
	source   *bufio.Reader
	member   gzip.Reader
	inMember bool
	err      error
}

func (g *gunzip) Read(p []byte) (n int, err error) {
	if g.err == nil && !g.inMember {
		for startsWith(g.source, "\x00") {
			_, _ = g.source.Discard(1)
		}
		g.err = g.member.Reset(g.source)
		g.member.Multistream(false)
	}
	if g.err != nil {
		return 0, g.err
	}
	n, err = g.member.Read(p)
	g.inMember = !errors.Is(err, io.EOF)
	if g.inMember {
		g.err = err
	}
	return n, g.err
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return fmt.Errorf("the file is damaged or cut short (%w): get a fresh copy", err)
	}
	return fmt.Errorf("cannot read the file: %w", err)
}

// binaryFormats are others that tables come in, by their first bytes.
var binaryFormats = []struct{ magic, name string }{
	{"PK\x03\x04", "a workbook or a zip archive"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook"},
	{"ARROW1\x00", "Arrow or Feather"},
	{"\x89HDF", "HDF5"},
	{"\x93NUMPY", "a NumPy array"},
	{"SQLite format 3", "an SQLite database"},
	{"BZh91AY&SY", "compressed with bzip2"},
	{"\xfd7zXZ", "compressed with xz"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd"},
}

// textFormats are likewise known by their first lines.
var textFormats = []struct {
	start *regexp.Regexp
	name  string
}{
	{regexp.MustCompile(`(?i)^(\s|%.*\n)*@relation\s`), "ARFF"},
	// A label and index:value pairs, of which two tell it from a time of day.
	{regexp.MustCompile(`^(#.*\n)*([-+\d.]+( +\d+:\S+)?\s*\n)*[-+\d.,eE]+( qid:\d+)?([ \t]+(0|[1-9]\d*):[-+\d.eE]+){2}\s`), "LIBSVM"},
	{regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`), "JSON"},
	{regexp.MustCompile(`(?i)^\s*<(!doctype html|html|\?xml)`), "a web page or XML"},
}

// checkText refuses a file whose first lines show that it is not a delimited table.
func checkText(head []byte) error {
	if bytes.HasPrefix(head, []byte("PAR1")) && bytes.IndexByte(head, 0) >= 0 {
		return wrongFormat("Parquet")
	}
	if first, _, _ := bytes.Cut(head, newline); bytes.IndexByte(first, 0) >= 0 {
		return errors.New("the file is not text, or is UTF-16 without a byte-order mark: save it as CSV, or use Format.Encoding = utf-16le")
	}
	const mostBytes = 16 << 10 // more than ARFF's opening comments take; matching is slow
	for _, format := range textFormats {
		if format.start.Match(head[:min(len(head), mostBytes)]) {
			return wrongFormat(format.name)
		}
	}
	return nil
}

func wrongFormat(name string) error {
	return fmt.Errorf("the file is %s, not a table in plain text: save or extract it as CSV", name)
}
