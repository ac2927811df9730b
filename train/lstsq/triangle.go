package lstsq

import (
	"context"
	"runtime"
	"sync"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// A triangle is the R of a QR factorisation that rows can be added to.
//
// New rows are reflected into it a panel of columns at a time, as in LAPACK's
// dtpqrt. The reflection for column j mixes the new rows with row j of R alone.
type triangle struct{ r kernel.Matrix }

// A reflector is one thread's room for reflecting tiles into a triangle.
type reflector struct {
	r *kernel.Matrix
	// A panel's reflections together are I + U·mix·Uᵀ, where U is the identity on
	// top of the panel as they leave it (Schreiber and Van Loan's compact form).
	mix          kernel.Matrix
	dots, update kernel.Matrix // scratch
}

// stripColumns is how many columns a panel is applied to at a time.
const stripColumns = 48

func newTriangle(n int) *triangle { return &triangle{kernel.New(n, n)} }

// absorb adds rows lo to hi, which load copies into a tile from a given row on.
//
// A panel touches only its own rows of R. So with many columns, threads take
// tiles in turn and each keeps a panel behind the one before, which changes no bit.
func (t *triangle) absorb(ctx context.Context, lo, hi int, load func(tile *kernel.Matrix, lo int)) error {
	n := t.r.Cols
	height := min(tileRows(n), hi-lo)
	// Wider panels pass over the other columns less often, but are slower to make.
	width := 4 * min(6, 1+n/80)
	threads := max(1, min(runtime.GOMAXPROCS(0), n/128, basic.CeilDiv(hi-lo, height)))
	// A token in turns[i] says that the tile before thread i's is done with a panel.
	turns := make([]chan struct{}, threads)
	for i := range turns {
		turns[i] = make(chan struct{}, n/width+1)
	}
	work := func(thread int) {
		r := reflector{&t.r, kernel.New(width, width), kernel.New(width, stripColumns), kernel.New(width, stripColumns)}
		buffer := newTile(height, n)
		defer tiles.Put(buffer)
		for from := lo + thread*height; from < hi; from += threads * height {
			tile := buffer.Block(0, 0, min(height, hi-from), n)
			if ctx.Err() == nil {
				load(&tile, from)
			}
			for j := 0; j < n; j += width {
				if threads > 1 && from > lo {
					<-turns[thread]
				}
				if ctx.Err() == nil { // once cancelled, just pass the tokens on
					r.reflect(&tile, j)
				}
				if threads > 1 {
					turns[(thread+1)%threads] <- struct{}{}
				}
			}
		}
	}
	var others sync.WaitGroup
	for thread := 1; thread < threads; thread++ {
		others.Go(func() { work(thread) })
	}
	work(0)
	others.Wait()
	return ctx.Err()
}

// reflect eliminates the panel of tile that starts at column j.
func (t *reflector) reflect(tile *kernel.Matrix, j int) {
	panel := tile.Block(0, j, tile.Rows, min(t.mix.Cols, tile.Cols-j))
	t.reflectPanel(&panel, j)
	for k := j + panel.Cols; k < tile.Cols; k += stripColumns {
		strip := tile.Block(0, k, tile.Rows, min(stripColumns, tile.Cols-k))
		top := t.r.Block(j, k, panel.Cols, strip.Cols)
		t.applyPanel(&panel, &top, &strip)
	}
}

// reflectPanel eliminates the columns of panel, the first of which is column
// start of R. It leaves the reflections in panel and t.mix.
func (t *reflector) reflectPanel(panel *kernel.Matrix, start int) {
	top := t.r.Block(start, start, panel.Cols, panel.Cols)
	dots := t.dots.Data[:panel.Cols]
	for j := range panel.Cols {
		v := panel.Col(j)
		beta, tau := householder(top.Col(j)[j], v, dots)
		top.Col(j)[j] = beta

		// The products with earlier columns extend mix; the rest update later ones.
		clear(dots)
		kernel.DotsAdd(kernel.Column(dots), panel, kernel.Column(v))
		extendMix(&t.mix, dots[:j], tau)
		for k := j + 1; k < panel.Cols; k++ {
			dots[k] = -tau * (top.Col(k)[j] + dots[k])
			top.Col(k)[j] += dots[k]
		}
		if later := panel.Block(0, j+1, panel.Rows, panel.Cols-j-1); later.Cols > 0 {
			kernel.MulAdd(&later, kernel.Column(v), kernel.Row(dots[j+1:]))
		}
	}
}

// applyPanel applies a full panel's reflections to later columns, which are top
// in R and strip in the new rows.
func (t *reflector) applyPanel(panel, top, strip *kernel.Matrix) {
	dots, update := t.dots.Block(0, 0, top.Rows, top.Cols), t.update.Block(0, 0, top.Rows, top.Cols)
	for j := range top.Cols {
		copy(dots.Col(j), top.Col(j))
	}
	kernel.DotsAdd(&dots, panel, strip)
	kernel.MulAdd(top, &t.mix, &dots)
	kernel.Mul(&update, &t.mix, &dots)
	kernel.MulAdd(strip, panel, &update)
}
