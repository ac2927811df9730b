package table

import (
	"errors"
	"io"
	"time"
)

var errPause = errors.New("no more text has come yet")

// A timeoutReader waits for as long as it takes for some text, and from then on
// only for so long: after that it returns errPause, and loses nothing.
type timeoutReader struct {
	r        io.Reader
	patience time.Duration
	timeout  <-chan time.Time // nil until some text has come

	arrived chan struct{} // nil unless a read of r is under way, which owns the rest
	buffer  [blockBytes]byte
	unread  []byte
	err     error
}

func (p *timeoutReader) Read(text []byte) (int, error) {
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
	if p, ok := s.r.(*timeoutReader); ok {
		p.timeout, s.paused = nil, false
	}
}
