package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/descent/descent/datasets/internal/number"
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
	ended   bool // r is
	paused  bool // r is slow, and what has come should be used; see [stream.resume]
	isSheet bool // of a workbook
	// unlimited lifts maxFileBytes, for a caller that does not keep the rows.
	unlimited bool
}

// fill appends up to a block of the file to text.
func (s *stream) fill(text []byte) ([]byte, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	start := len(text)
	text = slices.Grow(text, blockBytes+1+number.Slack)
	// Not io.ReadFull, which reports a short file and a truncated gzip alike.
	for end := start + blockBytes; len(text) < end && !s.ended && !s.paused; {
		n, err := s.r.Read(text[len(text):end])
		text = text[:len(text)+n]
		s.ended, s.paused = errors.Is(err, io.EOF), errors.Is(err, errPause)
		if err != nil && !s.ended && !s.paused {
			return nil, readError(err)
		}
	}
	s.size += int64(len(text) - start)
	if s.size > maxFileBytes && !s.unlimited {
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
// has that many and they are not huge. In a pause, fewer may be enough.
func (s *stream) peek(n int, enough func(lines []byte) bool) (text []byte, err error) {
	for !s.ended && len(s.pending) <= maxLineBytes && bytes.Count(s.pending, newline) < n {
		if s.paused && enough(wholeLines(s.pending)) {
			break
		}
		s.resume()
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
			if text, err := s.peek(1, func([]byte) bool { return false }); len(text) == 0 {
				return err
			}
		}
		_, s.pending, _ = bytes.Cut(s.pending, newline)
	}
	return nil
}

// done reports whether all of the text has been handed out.
func (s *stream) done() bool { return s.ended && len(s.pending) == 0 }

// next returns a block's worth of whole records, built in buf, with the spare
// capacity that number.Scan needs.
func (s *stream) next(buf []byte, sep separator) (records []byte, err error) {
	text := append(slices.Grow(buf[:0], len(s.pending)+number.Slack), s.pending...)
	for len(records) == 0 && !s.ended {
		if len(text) > maxLineBytes && len(sep.wholeRecords(text)) == 0 {
			return nil, s.tooLong()
		}
		if text, err = s.fill(text); err != nil {
			return nil, err
		}
		records = sep.wholeRecords(text)
		if s.paused {
			break
		}
	}
	if s.ended {
		records = text
	}
	s.pending = append(s.pending[:0], text[len(records):]...)
	s.line += bytes.Count(records, newline)
	return records, nil
}

func (s *stream) tooLong() error {
	return fmt.Errorf("line %d is longer than %d MiB: check that the file is a table, and for a quote that never closes", s.line, maxLineBytes>>20)
}

func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }
