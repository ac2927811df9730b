package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/descent/descent/datasets/internal/progress"
)

// blockBytes is how much text a core parses at a time: it stays in cache.
const blockBytes = 256 << 10

var newline = []byte{'\n'}

// A stream hands out a file's text in pieces that end with '\n'.
type stream struct {
	ctx     context.Context
	r       io.Reader
	pending []byte // read, but not yet handed out
	line    int    // the number of pending's first line
	size    int64
	ended   bool
}

func openStream(ctx context.Context, r io.Reader, report func(int64)) (*stream, error) {
	if report != nil {
		r = progress.Reader(r, func(done int64) {
			if ctx.Err() == nil { // or else the caller has moved on
				report(done)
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
	r = text
	switch {
	case startsWith(text, "PK\x03\x04", "\xd0\xcf\x11\xe0"):
		return nil, errors.New("the file is a workbook or a zip archive: save or extract it as CSV")
	case startsWith(text, "\xef\xbb\xbf"):
		_, _ = text.Discard(3) // the decoder would only slow UTF-8 down
	case startsWith(text, "\xff\xfe", "\xfe\xff"):
		r = transform.NewReader(text, unicode.BOMOverride(transform.Nop))
	}
	return &stream{ctx: ctx, r: r, line: 1}, nil
}

func startsWith(r *bufio.Reader, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		start, _ := r.Peek(len(prefix)) // an error recurs at the next read
		return string(start) == prefix
	})
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return fmt.Errorf("the file is damaged or cut short (%w): get a fresh copy", err)
	}
	return fmt.Errorf("cannot read the file: %w", err)
}

// fill appends up to a block of the file to text.
func (s *stream) fill(text []byte) ([]byte, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	start := len(text)
	text = slices.Grow(text, blockBytes+1+slack)
	// Not io.ReadFull, which reports a short file and a truncated gzip alike.
	for end := start + blockBytes; len(text) < end && !s.ended; {
		n, err := s.r.Read(text[len(text):end])
		text = text[:len(text)+n]
		if s.ended = errors.Is(err, io.EOF); err != nil && !s.ended {
			return nil, readError(err)
		}
	}
	if s.size += int64(len(text) - start); s.size > maxFileBytes {
		return nil, fmt.Errorf("the file holds more than %d GiB of text: use a sample of its rows", maxFileBytes>>30)
	}
	if s.ended && !bytes.HasSuffix(text, newline) {
		text = append(text, '\n')
	}
	// A lone '\r' ends a line. One before '\n' can stay, as padding.
	for rest := text[max(0, start-1):]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 || i == len(rest)-1 {
			return text, nil
		}
		if rest[i+1] != '\n' {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
}

// peek returns the next lines without consuming them: at least n, if the file
// has that many and they are not huge.
func (s *stream) peek(n int) (text []byte, err error) {
	for !s.ended && len(s.pending) <= maxLineBytes && bytes.Count(s.pending, newline) < n {
		if s.pending, err = s.fill(s.pending); err != nil {
			return nil, err
		}
	}
	if text = wholeLines(s.pending); len(text) == 0 && !s.ended {
		return nil, s.tooLong()
	}
	return text, nil
}

// skipTo discards the lines before the given one.
func (s *stream) skipTo(line int) error {
	for ; s.line < line; s.line++ {
		if bytes.IndexByte(s.pending, '\n') < 0 {
			if text, err := s.peek(1); len(text) == 0 {
				return err
			}
		}
		_, s.pending, _ = bytes.Cut(s.pending, newline)
	}
	return nil
}

// A block is some whole records. Its text has slack bytes of spare capacity.
type block struct {
	text        []byte
	line, lines int // the number of the first line, and how many there are
}

// next returns the next block, built in buf. It is empty at the end of the file.
func (s *stream) next(buf []byte, sep separator) (b block, err error) {
	text := append(slices.Grow(buf[:0], len(s.pending)+slack), s.pending...)
	for len(b.text) == 0 && !s.ended {
		if len(text) > maxLineBytes && len(sep.wholeRecords(text)) == 0 {
			return block{}, s.tooLong()
		}
		if text, err = s.fill(text); err != nil {
			return block{}, err
		}
		b.text = sep.wholeRecords(text)
	}
	if s.ended {
		b.text = text
	}
	b.line, b.lines = s.line, bytes.Count(b.text, newline)
	s.pending, s.line = append(s.pending[:0], text[len(b.text):]...), s.line+b.lines
	return b, nil
}

func (s *stream) tooLong() error {
	return fmt.Errorf("line %d is longer than %d MiB: check that the file is a table, and for a quote that never closes", s.line, maxLineBytes>>20)
}

func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }
