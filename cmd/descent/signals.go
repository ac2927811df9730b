package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// untilSignal returns a context that ends at Ctrl-C, SIGTERM or SIGHUP, so that a job can keep its work.
func untilSignal() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		// The terminal, or the reader of a pipe, may be going too. That must not cut a file short.
		signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)
		// One request can come twice, as when timeout signals a process and then its group.
		time.Sleep(time.Second)
		stop()
		fmt.Fprintln(os.Stderr, "descent: stopping; press Ctrl-C again to quit at once")
	})
	return ctx
}
