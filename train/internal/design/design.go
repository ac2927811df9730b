// Package design gets a model and its data sets ready to be fitted.
//
// [NewProblem] checks the sets and finds out what kind of model it is, and [Problem.Preprocessed]
// chooses a scaler to suit that. [Factorise] then factors the design matrix if the model is least
// squares, and [Build] makes the graphs, on better conditioned columns too if those will help.
package design

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/lstsq"
)

// A Design is a problem with its graphs. It serves one run at a time.
type Design struct {
	Problem
	Squares LeastSquares
	// Data is what Direct is built on. For least squares it may be a triangle that has
	// the same loss and gradient as all the rows.
	Data graph.Data
	// Sampled says that Data has only some of the rows, and that there is no TestGraph.
	Sampled bool

	// Descent steps on Direct. Other methods, and every test of convergence, use Conditioned:
	// the same model on better columns, or Direct itself if its own will do.
	Direct, Conditioned *Objective
	TestGraph           *graph.Graph   // nil without a test set
	Machine             []fused.Option // for any other graph that the run builds

	// Held has the directions, on the design, in which [Design.Hold] keeps the weights from moving.
	Held [][]float64

	// Sums reports whether the loss is the sum of the rows' losses, and not their mean.
	Sums func() bool

	columns  columns
	testData graph.Data
	tuning   graph.Tuning
	release  func() bool // lets go of the context
}

// A Use says what a design's graphs are for.
type Use struct {
	// Descent says that they take steps of gradient descent, which keeps the columns as they are.
	Descent bool
	// Refits says that they are fitted again and again, and that no report is made of them.
	Refits bool
	// Batches says that a network is trained on a few rows at a time, and never needs them all.
	Batches bool
	// NoConvergence says that no run will be tested for that.
	NoConvergence bool
}

// Build makes the graphs of a problem. Their machines stop soon after ctx ends.
func Build(ctx context.Context, p Problem, squares LeastSquares, use Use, machine ...fused.Option) (_ *Design, err error) {
	const mostToCopyTwice = 1 << 22 // numbers: past this, a machine may not copy what is itself a copy
	d := &Design{Problem: p, Squares: squares, Sampled: use.Batches}
	if err := d.preprocess(ctx); err != nil {
		return nil, err
	}
	d.Sums = sync.OnceValue(func() bool { return d.SumsRows(d.Data) })
	late, release := interrupt.AfterGrace(ctx)
	defer func() {
		if err != nil {
			release()
		}
	}()
	d.release, d.Machine = release, append([]fused.Option{fused.Until(late)}, machine...)
	if d.Data.X != d.Train.X && d.Data.X.Size() > mostToCopyTwice {
		d.Machine = append(d.Machine, fused.NoCopies())
	}

	g, err := graph.New(d.Model, d.Data, d.Machine...)
	if err != nil {
		return nil, d.clarify(err)
	}
	d.Structure = g.Structure
	d.Structure.LeastSquares = p.Structure.LeastSquares // that must hold on other data too
	if !g.TargetUnits {
		d.Units = graph.Units{}
	}
	if err := d.verifyOutputs(g); err != nil {
		return nil, err
	}
	if d.columns, err = d.examineColumns(ctx, g, use); err != nil {
		return nil, err
	}
	return d, d.addGraphs(g)
}

// preprocess makes the data that the graphs are built on.
func (d *Design) preprocess(ctx context.Context) error {
	if d.Sampled {
		d.Data = d.Pipeline.Data(d.Train.Take(sampleOf(d.Train)))
		return nil
	}
	if d.Squares.Compresses(d.Train) {
		d.Data = d.DataOf(d.Squares.Factor.Compressed())
	} else {
		d.Data = d.Pipeline.Data(d.Train)
	}
	switch {
	case d.Test == nil:
	case d.Squares.Compresses(d.Test):
		factor, err := lstsq.New(ctx, d.Test, d.Scaler)
		if err != nil {
			return err
		}
		d.testData = d.DataOf(factor.Compressed())
	default:
		d.testData = d.Pipeline.Data(d.Test)
	}
	return nil
}

// sampleOf picks a few of a set's rows, with those of the extreme targets, which a loss may refuse.
func sampleOf(set *datasets.Set) []int {
	const rows = 62
	targets := cmp.Or(set.Y, set.X) // an autoencoder's are its inputs
	numbers, width := targets.Float64s(), targets.Shape()[1]
	return append(basic.Sample(set.Rows(), rows), floats.MinIdx(numbers)/width, floats.MaxIdx(numbers)/width)
}

// addGraphs takes g for Direct, and builds the others.
func (d *Design) addGraphs(g *graph.Graph) (err error) {
	d.Direct = NewObjective(g)
	d.Conditioned = d.Direct
	if d.columns.basis != nil {
		twin, err := graph.New(d.Model, d.columns.data, d.Machine...)
		if err != nil {
			return err
		}
		d.Conditioned = &Objective{Graph: twin, Basis: d.columns.basis}
	}
	if d.Test == nil || d.Sampled {
		return nil
	}
	if d.TestGraph, err = graph.New(d.Unpenalised(), d.testData, d.Machine...); err != nil {
		return err
	}
	if d.TestGraph.Size() != d.Size() {
		return errors.New("the model's parameters depend on the number of rows, so it cannot have a test set")
	}
	return nil
}

// Hold keeps the weights from moving on along a direction in which the loss has levelled off. It adds
// (measure·(w − at))² to the loss, for a measure that grows along that direction. All three are on the design.
func (d *Design) Hold(direction, measure, at []float64) {
	d.Held = append(d.Held, direction)
	d.Direct.springs = append(d.Direct.springs, spring{measure, floats.Dot(measure, at)})
	if o := d.Conditioned; o != d.Direct {
		changed, unit := make([]float64, o.Size()), make([]float64, o.Size())
		for j := range unit {
			unit[j] = 1
			changed[j], unit[j] = floats.Dot(measure, o.OnDesign(unit)), 0
		}
		o.springs = append(o.springs, spring{changed, floats.Dot(changed, o.FromDesign(at))})
	}
	d.Conditioned.lastHessian = nil
}

// Clone returns the same design with graphs of its own, for another goroutine.
func (d Design) Clone() (*Design, error) {
	g, err := graph.New(d.Model, d.Data, d.Machine...)
	if err != nil {
		return nil, err
	}
	d.release = func() bool { return false }
	return &d, d.addGraphs(g)
}

// Close releases the threads of the graphs.
func (d *Design) Close() {
	d.release()
	d.Direct.Close()
	d.Conditioned.Close()
	if d.TestGraph != nil {
		d.TestGraph.Close()
	}
}

// Size returns the number of weights.
func (d *Design) Size() int { return d.Direct.Size() }

// Tune sets the numbers that Conditioned leaves open: the strengths of penalties that are
// to be validated, and the deviation of a robust loss.
func (d *Design) Tune(tuning graph.Tuning) {
	if tuning.L2 != d.tuning.L2 {
		d.columns.factorProducts(tuning.L2)
	}
	d.tuning = tuning
	d.Conditioned.Tune(tuning)
	d.Conditioned.lastHessian = nil
}

// RowsInMean returns what the loss must be multiplied by to be the sum of the rows' losses.
func (d *Design) RowsInMean() float64 {
	if d.Sums() {
		return 1
	}
	return d.Train.Count()
}

// L1 returns the strength of that penalty as it stands.
func (d *Design) L1() float64 { return max(d.Model.L1, d.tuning.L1) }
