package gradcheck

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/graph"
)

const (
	// maxHessianWeights keeps the Hessians of all the points within memory.
	maxHessianWeights = 1000
	// hessianDifferences is how many entries of a Hessian get differences.
	hessianDifferences = 16
)

// ErrNoHessian is matched by the error for a model whose Hessian cannot be typed.
var ErrNoHessian = errors.New("a Hessian can be checked only for one parameter, a vector or a number")

func checkHasHessian(g *graph.Graph) error {
	switch p := g.Layout[0]; {
	case len(g.Layout) > 1:
		return fmt.Errorf("%w, and the model has %d: make the others givens, or join them in one vector", ErrNoHessian, len(g.Layout))
	case len(p.Shape) > 1:
		return fmt.Errorf("%w, and %s is a matrix: check its gradient alone", ErrNoHessian, p.Name)
	case p.Size > maxHessianWeights:
		return fmt.Errorf("%w of at most %d weights, and %s has %d: check it with fewer", ErrNoHessian, maxHessianWeights, p.Name, p.Size)
	}
	return nil
}

// useHessian puts the Hessian, row by row, in place of p's gradient. Each entry's scale
// is the product of those of its two weights.
func (p *point) useHessian(ctx context.Context) error {
	hessian, err := p.g.Hessian(ctx)
	if err != nil {
		return err
	}
	p.weightScales = p.scales
	p.autodiff, p.scales = nil, nil
	for i, a := range p.weightScales {
		for j, b := range p.weightScales {
			p.autodiff = append(p.autodiff, hessian.At(i, j))
			p.scales = append(p.scales, a*b)
		}
	}
	p.measureNoise()
	return nil
}

// row returns the point whose loss is the i-th slope, so that its gradient is the
// i-th row of the Hessian.
func (p *point) row(i int) (row *point, err error) {
	n := len(p.w)
	row = &point{g: p.g, w: p.w, scales: p.weightScales, autodiff: p.autodiff[i*n:][:n], noise: p.noise / p.weightScales[i], extra: p.extra}
	if p.hand != nil {
		row.hand = p.hand[i*n:][:n]
	}
	row.run = func() (float64, error) {
		_, err := p.g.Backward()
		return p.g.Gradient[i], err
	}
	copy(p.g.Weights, p.w)
	row.loss, err = row.run()
	return row, err
}

// hessianEntries returns those where the hand is furthest off, and an even spread
// of the rest.
func (p *point) hessianEntries() []int {
	entries := p.worst(hessianDifferences / 2)
	count := min(hessianDifferences, len(p.autodiff))
	for k := range count {
		entries = append(entries, k*(len(p.autodiff)-1)/max(1, count-1))
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}
