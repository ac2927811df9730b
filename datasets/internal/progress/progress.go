// Package progress reports how far a stream has been read.
package progress

import "io"

// Reader returns a reader of r that tells report the bytes read so far.
func Reader(r io.Reader, report func(done int64)) io.Reader {
	return io.TeeReader(r, &counter{report: report})
}

type counter struct {
	done   int64
	report func(done int64)
}

func (c *counter) Write(p []byte) (int, error) {
	c.done += int64(len(p))
	c.report(c.done)
	return len(p), nil
}
