package housing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/descent/descent/datasets/internal/progress"
)

const (
	// The archive is under half a megabyte.
	maxDownload = 4 << 20
	timeout     = 2 * time.Minute
	attempts    = 4
)

// download tries again after a fault that may pass.
func (s Source) download(ctx context.Context) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		data, transient, err := s.get(ctx)
		if err == nil || !transient || attempt == attempts {
			return data, err
		}
		select {
		case <-time.After(cmp.Or(s.pause, time.Second)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s Source) get(ctx context.Context) (data []byte, transient bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL, nil)
	if err != nil {
		return nil, false, err
	}
	response, err := (&http.Client{Timeout: timeout}).Do(request)
	if err != nil {
		return nil, dropped(err), errors.Unwrap(err) // the wrapper only repeats the URL
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusOK {
		busy := status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
		return nil, busy, fmt.Errorf("the server answered %s", response.Status)
	}
	body := io.LimitReader(response.Body, maxDownload)
	if s.Progress != nil {
		body = progress.Reader(body, func(done int64) { s.Progress(done, response.ContentLength) })
	}
	data, err = io.ReadAll(body)
	return data, dropped(err), err
}

// dropped reports whether err ended a connection. A user who is offline, or has
// already waited for the timeout, should not have to wait again.
func dropped(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return false
	}
	return !os.IsTimeout(err)
}
