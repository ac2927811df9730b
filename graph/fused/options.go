package fused

import (
	"context"

	G "gorgonia.org/gorgonia"
)

// An Option configures a machine.
type Option func(*options)

type options struct {
	fixed       G.Nodes
	threads     int
	substitutes map[*G.Node]*G.Node
	noCopies    bool
	evalMode    bool
	ctx         context.Context
}

// EvalMode is like [G.EvalMode]: it turns dropout off, and has batch norm use its
// running statistics. Only [New] heeds it.
func EvalMode() Option {
	return func(o *options) { o.evalMode = true }
}

// Fixed promises that these inputs will not change after the first run, so the
// machine may keep a copy in the layout that suits it. Any other input, changed
// in place or by [G.Let], is seen by the next run.
func Fixed(nodes ...*G.Node) Option {
	return func(o *options) { o.fixed = append(o.fixed, nodes...) }
}

// NoCopies overrules [Fixed], so that the machine keeps no copy of any input.
func NoCopies() Option {
	return func(o *options) { o.noCopies = true }
}

// Substitute makes the machine compute a node, which may be of another graph,
// wherever it needs the given one.
func Substitute(given, node *G.Node) Option {
	return func(o *options) { o.substitutes[given] = node }
}

// Until makes a long run give up once ctx has ended, and return the cause of that.
func Until(ctx context.Context) Option {
	return func(o *options) { o.ctx = ctx }
}

// Threads limits the machine to n threads. The default is GOMAXPROCS.
func Threads(n int) Option {
	return func(o *options) { o.threads = max(1, min(n, o.threads)) }
}
