package compiler

import (
	"cmp"
	"context"

	"github.com/descent/descent/graph/kernel"
)

// A tiledPass runs a pass of several tiles, a chunk at a time.
type tiledPass[T kernel.Float] struct {
	ctx     context.Context // nil unless the pass may be cut short
	crew    *Crew
	tiles   int
	sums    []partials[T]
	workers []worker[T]
	job     job
}

// partials holds a value's sums for each chunk. The first adds to the value itself.
type partials[T kernel.Float] struct {
	total  *[]T
	chunks [][]T
	start  T
}

// A worker is one thread's share of a pass.
type worker[T kernel.Float] struct {
	full, last *frame[T] // the last tile may be short
	sums       [][]T     // of the current chunk
}

func (p *tiledPass[T]) run() (err error) {
	p.crew.run(&p.job)
	for _, w := range p.workers {
		err = cmp.Or(err, w.full.fault(), w.last.fault())
	}
	if err == nil && p.ctx != nil {
		return context.Cause(p.ctx)
	}
	return err
}

func (p *tiledPass[T]) runChunk(thread, chunk int) {
	w, chunks := &p.workers[thread], len(p.job.claims)
	for i, s := range p.sums {
		if chunk == 0 {
			w.sums[i] = *s.total
		} else {
			w.sums[i] = filled(s.chunks[chunk-1], s.start)
		}
	}
	first, end := chunk*p.tiles/chunks, (chunk+1)*p.tiles/chunks
	if end < p.tiles {
		p.runTiles(w.full, first, end)
	} else {
		p.runTiles(w.full, first, end-1)
		p.runTiles(w.last, end-1, end)
	}
}

func (p *tiledPass[T]) runTiles(f *frame[T], first, end int) {
	aim(f.fixed, 0)
	for tile := first; tile < end && (p.ctx == nil || p.ctx.Err() == nil); tile++ {
		f.run(tile)
	}
}
