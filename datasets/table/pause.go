package table

import (
	"errors"
	"io"
	"time"

	"github.com/descent/descent/datasets/internal/number"
)

var errPause = errors.New("no more text has come yet")

// A patientReader waits for as long as it takes for some text, and from then on
// only for so long: after that it returns errPause, and loses nothing.
type patientReader struct {
	r        io.Reader
	patience time.Duration
	timeout  <-chan time.Time // nil until some text has come

	arrived chan struct{} // nil unless a read of r is under way, which owns the rest
	buffer  [blockBytes]byte
	unread  []byte
	err     error
}

func (p *patientReader) Read(text []byte) (int, error) {
	if p.arrived == nil && len(p.unread) == 0 && p.err == nil {
		p.arrived = make(chan struct{})
		go func() {
			n, err := p.r.Read(p.buffer[:])
			p.unread, p.err = p.buffer[:n], err
			close(p.arrived)
		}()
	}
	if p.arrived != nil {
		select {
		case <-p.arrived:
			p.arrived = nil
		case <-p.timeout:
			return 0, errPause
		}
	}
	if p.timeout == nil {
		p.timeout = time.After(p.patience)
	}
	n := copy(text, p.unread)
	if p.unread = p.unread[n:]; len(p.unread) > 0 {
		return n, nil
	}
	return n, p.err
}

// resume lets the stream wait for text again.
func (s *stream) resume() {
	if p, ok := s.r.(*patientReader); ok {
		p.timeout, s.paused = nil, false
	}
}

// reachesData reports whether s ends in what is surely a row of the expected table,
// so that its layout need not wait for more lines.
func (s *sample) reachesData(expected nameSet) bool {
	if len(s.records) == 0 {
		return false
	}
	inputs := max(1, len(expected)-1) // the target may be absent
	last := s.records[len(s.records)-1]
	numbers, _ := tally(last.cells...)
	if len(last.cells) != s.width || s.width < inputs {
		return false
	}
	for j, cell := range last.cells {
		if number.Is(cell) && !s.numeric[j] { // the lines above the table still outweigh it
			return false
		}
	}
	for i, r := range s.records {
		if r.matches(expected) >= inputs && len(r.cells) == s.width {
			below := len(s.records) - 1 - i
			return below > 1 || below == 1 && numbers > 0 // one row of words may be units
		}
	}
	unnamed := expected["1"] || expected["2"]
	return unnamed && numbers > 0 && last.matches(expected) == 0
}
