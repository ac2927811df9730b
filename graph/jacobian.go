package graph

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

var errNoResiduals = errors.New("the loss is not a sum of the squares of one residual for each row")

// A jacobian computes the residuals, and those beside their slopes: all of the slopes
// in one run or, if it has a direction, the slopes along that.
type jacobian struct {
	residuals, slopes *fused.Evaluator
	direction         []float64
	columns           [][]float64 // keeps the runs along each direction
}

// Residuals returns the residuals at the current weights, if the loss is
// [Structure.Squares]. The next call reuses their memory, so do not write to it.
func (g *Graph) Residuals() ([]float64, error) {
	if err := g.compileJacobian(); err != nil {
		return nil, err
	}
	outputs, err := g.jacobian.residuals.Run()
	if err != nil {
		return nil, err
	}
	return outputs[0], nil
}

// Jacobian returns a column of the residuals' slopes for each weight, and then one of
// the residuals. The next call reuses their memory, so do not write to it.
func (g *Graph) Jacobian() ([][]float64, error) {
	if err := g.compileJacobian(); err != nil {
		return nil, err
	}
	j := g.jacobian
	if j.direction == nil {
		return j.slopes.Run()
	}
	for k := range j.direction {
		clear(j.direction)
		j.direction[k] = 1
		outputs, err := j.slopes.Run()
		if err != nil {
			return nil, err
		}
		j.columns[k], j.columns[len(j.direction)] = append(j.columns[k][:0], outputs[0]...), outputs[1]
	}
	return j.columns, nil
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
			j.direction, j.columns = make([]float64, g.Size()), make([][]float64, g.Size()+1)
			slope, mix, err := node.JacobianTimes(g.rows.residual, g.Params, g.split(tensors.View(j.direction, []int{g.Size()})))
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
	if j.slopes, err = fused.NewEvaluator(append(slopes, g.rows.residual), options...); err != nil {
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
