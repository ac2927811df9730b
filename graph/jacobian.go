package graph

import (
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/kernel"
)

var errNoResiduals = errors.New("the loss is not a sum of the squares of one residual for each row")

// A jacobian computes the residuals, and their slopes along a direction.
type jacobian struct {
	residuals, slopes *fused.Machine
	slope             *G.Node
	direction         []float64
}

// Residuals sets r to the residuals at the current weights, if the loss is
// [Structure.Squares].
func (g *Graph) Residuals(r []float64) error {
	if err := g.compileJacobian(); err != nil {
		return err
	}
	return runInto(r, g.jacobian.residuals, g.rows.residual)
}

// Jacobian sets each column of j to the slopes of the residuals in one weight.
func (g *Graph) Jacobian(j *kernel.Matrix) error {
	if err := g.compileJacobian(); err != nil {
		return err
	}
	for k := range j.Cols {
		clear(g.jacobian.direction)
		g.jacobian.direction[k] = 1
		if err := runInto(j.Col(k), g.jacobian.slopes, g.jacobian.slope); err != nil {
			return err
		}
	}
	return nil
}

func runInto(values []float64, m *fused.Machine, n *G.Node) error {
	if err := m.RunAll(); err != nil {
		return err
	}
	copy(values, floats(n.Value()))
	return nil
}

func (g *Graph) compileJacobian() error {
	switch {
	case g.jacobian != nil:
		return nil
	case g.Squares == 0:
		return errNoResiduals
	}
	j := &jacobian{direction: make([]float64, len(g.Weights))}
	var mix *G.Node
	err := exclusively(func() (err error) {
		j.slope, mix, err = node.JacobianTimes(g.rows.residual, g.Params, g.split(j.direction))
		return err
	})
	if err != nil {
		return fmt.Errorf("gorgonia cannot give the slopes of the residuals: %w", err)
	}
	if j.residuals, err = fused.New(g.rows.residual, nil, g.options...); err != nil {
		return err
	}
	if j.slopes, err = fused.New(j.slope, nil, append([]fused.Option{fused.Substitute(mix, G.NewConstant(1.0))}, g.options...)...); err != nil {
		return err
	}
	g.jacobian = j
	return nil
}

func (j *jacobian) close() error {
	if j == nil {
		return nil
	}
	return errors.Join(j.residuals.Close(), j.slopes.Close())
}
