package graph

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/kernel"
)

var errNoResiduals = errors.New("the loss is not a sum of the squares of one residual for each row")

// A jacobian computes the residuals and their slopes: all of those in one run or,
// if it has a direction, the slopes along that.
type jacobian struct {
	residuals, slopes *fused.Evaluator
	direction         []float64
}

// Residuals sets r to the residuals at the current weights, if the loss is
// [Structure.Squares].
func (g *Graph) Residuals(r []float64) error {
	if err := g.compileJacobian(); err != nil {
		return err
	}
	return runInto(kernel.Column(r), g.jacobian.residuals)
}

// Jacobian sets each column of j to the slopes of the residuals in one weight.
func (g *Graph) Jacobian(j *kernel.Matrix) error {
	if err := g.compileJacobian(); err != nil {
		return err
	}
	if g.jacobian.direction == nil {
		return runInto(j, g.jacobian.slopes)
	}
	for k := range j.Cols {
		clear(g.jacobian.direction)
		g.jacobian.direction[k] = 1
		if err := runInto(kernel.Column(j.Col(k)), g.jacobian.slopes); err != nil {
			return err
		}
	}
	return nil
}

func runInto(m *kernel.Matrix, e *fused.Evaluator) error {
	columns, err := e.Run()
	for k, column := range columns {
		copy(m.Col(k), column)
	}
	return err
}

func (g *Graph) compileJacobian() error {
	switch {
	case g.jacobian != nil:
		return nil
	case g.scope.data.Float32:
		return errFloat32
	case g.Squares == 0:
		return errNoResiduals
	}
	j, options := new(jacobian), slices.Clone(g.options)
	var slopes G.Nodes
	err := exclusively(func() error {
		wide, err := node.RowSlopes(g.rows.residual, g.Params)
		if errors.Is(err, node.ErrNotElementwise) {
			j.direction = make([]float64, g.Size())
			slope, mix, err := node.JacobianTimes(g.rows.residual, g.Params, g.split(ops.View(j.direction, []int{g.Size()})))
			slopes, options = G.Nodes{slope}, append(options, fused.Substitute(mix, G.NewConstant(1.0)))
			return err
		}
		for k, n := range wide {
			slopes, options = append(slopes, n.Deriv()), append(options, fused.Substitute(n, g.Params[k]))
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("gorgonia cannot give the slopes of the residuals: %w", err)
	}
	if j.residuals, err = fused.NewEvaluator(G.Nodes{g.rows.residual}, g.options...); err != nil {
		return err
	}
	if j.slopes, err = fused.NewEvaluator(slopes, options...); err != nil {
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
