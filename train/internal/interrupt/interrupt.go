// Package interrupt lets a fit that is cancelled end with the results that it has.
package interrupt

import (
	"context"
	"errors"
	"time"
)

// AfterGrace returns a context that ends a little after ctx does, and for the same
// cause. That leaves an interrupted run time to finish its step and be scored,
// unless a pass over the data is so long that the user would be kept waiting.
func AfterGrace(ctx context.Context) (late context.Context, release func() bool) {
	const grace = 500 * time.Millisecond
	late, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	return late, context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, func() { cancel(ctx.Err()) })
	})
}

// Ignore drops an error that only says that ctx has ended.
func Ignore(ctx context.Context, err error) error {
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}
