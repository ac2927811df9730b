package graph

import "slices"

// ShareWeights plans work on the weights, such as an update, that follows each call of
// [Graph.Backward]. It calls prepare on ranges that cover them, and returns the function
// that runs what those calls returned, on the machine's own threads.
//
// The machine gives each thread one stretch of a large parameter. If the same thread
// updates it, those numbers never leave its cache.
func (g *Graph) ShareWeights(prepare func(lo, hi int) (work func())) (run func()) {
	const large, line = 1 << 16, 16 // numbers
	isLarge := func(p Param) bool { return p.Size >= large }
	if g.machines.backward == nil || !slices.ContainsFunc(g.Layout, isLarge) {
		return prepare(0, g.Size())
	}
	shares, done := make([][]func(), g.machines.backward.Threads()), 0
	add := func(thread, end int) {
		if end > done {
			shares[thread], done = append(shares[thread], prepare(done, end)), end
		}
	}
	for _, p := range g.Layout {
		if !isLarge(p) {
			continue
		}
		for thread := range shares {
			add(thread, (p.Offset+p.Size*(thread+1)/len(shares))&^(line-1))
		}
	}
	add(0, g.Size())
	return g.machines.backward.OnEachThread(func(thread int) {
		for _, work := range shares[thread] {
			work()
		}
	})
}
