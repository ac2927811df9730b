package node

import (
	"reflect"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// A batchNorm has the fields of a [G.BatchNormOp].
type batchNorm struct{ fields reflect.Value }

// normalised is what the op shares with its gradient.
type normalised struct {
	y, scale *compiler.Array // scale is 1/σ at each element
	training bool
	channels
}

// channels takes statistics of each channel of an array.
type channels struct {
	*compiler.Builder
	shape, others []int // the array's, and its other axes
}

func (c channels) means(x *compiler.Array) *compiler.Array {
	return c.Scale(c.Sum(x, c.shape, c.others), float64(c.shape[1])/float64(x.Size()))
}

func (c channels) repeat(x *compiler.Array) *compiler.Array { return c.Broadcast(x, c.shape, c.others) }

func (n batchNorm) normalise(b *compiler.Builder, shape []int, x *compiler.Array) normalised {
	own := (*G.BatchNormOp)(n.fields.Addr().UnsafePointer())
	return compiler.Share(b, own, func() normalised {
		outer, length, inner := tensors.Around(shape, 1)
		c := channels{b, []int{outer, length, inner}, []int{0, 2}}
		runningMean, runningVariance := own.Stats()
		mean, variance := b.Tensor(runningMean), b.Tensor(runningVariance)
		training := training(b, pointer[bool](n.fields, "training"))
		if training {
			mean = c.means(x)
		}
		centred := b.Apply(kernel.Minus, x, c.repeat(mean))
		if training {
			variance = c.means(b.Power(centred, 2))
			count := float64(outer * inner)
			n.track(b, runningMean, mean)
			n.track(b, runningVariance, b.Scale(variance, count/(count-1)))
		}
		scale := c.repeat(b.Power(b.Apply(kernel.Plus, variance, b.Number(n.fields.FieldByName("epsilon").Float())), -0.5))
		return normalised{b.Apply(kernel.Times, centred, scale), scale, training, c}
	})
}

// track moves a running statistic towards x after each run.
func (n batchNorm) track(b *compiler.Builder, running G.Value, x *compiler.Array) {
	momentum := n.fields.FieldByName("momentum").Float()
	next := b.Box(b.Apply(kernel.Plus, b.Scale(x, momentum), b.Scale(b.Tensor(running), 1-momentum)), running.Shape(), b.Dtype())
	b.Output(next)
	b.After(func() error {
		tensors.Copy(running, next.Value())
		return nil
	})
}

func (n batchNorm) lower(b *compiler.Builder, o op.Op, x ...*compiler.Array) *compiler.Array {
	return b.Same(n.normalise(b, o.Shape, x[0]).y)
}

func (n batchNorm) lowerGradient(b *compiler.Builder, o op.Op, x ...*compiler.Array) *compiler.Array {
	norm, gradient := n.normalise(b, o.Shape, x[0]), x[1]
	if norm.training { // the mean and the variance depend on x too
		mean := norm.repeat(norm.means(gradient))
		slope := norm.repeat(norm.means(b.Apply(kernel.Times, gradient, norm.y)))
		gradient = b.Apply(kernel.Minus, b.Apply(kernel.Minus, gradient, mean), b.Apply(kernel.Times, norm.y, slope))
	}
	return b.Apply(kernel.Times, gradient, norm.scale)
}
