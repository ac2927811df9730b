// Package example has what the example programs share: a way to stop on Ctrl-C, and a
// record of the losses that shows progress and draws them.
package example

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
)

// Main parses the flags, and calls run with a context that Ctrl-C cancels.
// It exits with a status other than zero if run fails or is interrupted.
func Main(run func(context.Context) error) {
	const interrupted = 130 // the status that a shell gives after Ctrl-C
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("%q is not a flag: -h lists those that there are", flag.Arg(0))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C then ends the program at once.
	if err := run(ctx); err != nil && !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
	if ctx.Err() != nil {
		log.Print("interrupted")
		os.Exit(interrupted)
	}
}
