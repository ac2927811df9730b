package interior

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// A penalty is ½wᵀ·quadratic·w + linear·w + Σ sizesⱼ·|wⱼ|.
type penalty struct {
	quadratic     *mat.SymDense
	linear, sizes []float64
}

// findPenalty returns the graph's as it is tuned now, or nil if that is of another form.
func (l *Loss) findPenalty(ctx context.Context) (p *penalty, err error) {
	const rounding = 1e-10
	g, n := l.graph, l.graph.Size()
	p = &penalty{mat.NewSymDense(n, nil), make([]float64, n), make([]float64, n)}
	if !g.Penalty && !g.Model().HasPenalty() {
		return p, nil
	}
	// Beside the quadratic part, the slope must be the same at all positive weights, and at all negative ones.
	random, scales := rand.New(rand.NewPCG(1, 1)), g.Scales()
	var slopes [4][]float64
	var size float64
	for k := range slopes {
		for j := range g.Weights {
			g.Weights[j] = float64(1-k%2*2) * scales[j] * math.Exp(3*random.NormFloat64())
		}
		if k == 0 {
			if p.quadratic, err = g.Hessian(ctx); err != nil {
				return nil, err
			}
		}
		if slopes[k], err = l.predictor.PenaltyGradient(); err != nil {
			return nil, err
		}
		size = max(size, floats.Norm(slopes[k], math.Inf(1)))
		floats.Sub(slopes[k], times(p.quadratic, g.Weights))
	}
	for j := range n {
		above, below := slopes[0][j], slopes[1][j]
		if !(math.Abs(above-slopes[2][j])+math.Abs(below-slopes[3][j]) <= rounding*size && above-below >= -rounding*size && p.quadratic.At(j, j) >= 0) {
			return nil, nil
		}
		if math.Abs(above+below) > rounding*size {
			p.linear[j] = (above + below) / 2
		}
		if above-below > rounding*size {
			p.sizes[j] = (above - below) / 2
		}
	}
	return p, nil
}

func times(m *mat.SymDense, v []float64) []float64 {
	var product mat.VecDense
	product.MulVec(m, mat.NewVecDense(len(v), v))
	return product.RawVector().Data
}

// tiles returns its kinks. The row of each picks out one weight.
func (p *penalty) tiles() (tiles []tile) {
	kinked := slices.DeleteFunc(basic.Range(0, len(p.sizes)), func(j int) bool { return p.sizes[j] == 0 })
	for weights := range slices.Chunk(kinked, tileRows) {
		t := tile{x: kernel.New(len(weights), len(p.sizes))}
		for i, j := range weights {
			t.x.Col(j)[i], t.kinks = 1, append(t.kinks, kink{0, -p.sizes[j], p.sizes[j]})
		}
		tiles = append(tiles, t)
	}
	return tiles
}
