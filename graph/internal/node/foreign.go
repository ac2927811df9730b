package node

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// This file describes to the machine those of gorgonia's ops that the table has no entry for.

type lowering = func(b *compiler.Builder, o op.Op, x ...*compiler.Array) *compiler.Array

// lowerForeign returns the Lower of an op, given the name and the fields of its type, or nil.
func lowerForeign(name string, fields reflect.Value, o op.Op) lowering {
	switch name {
	case "dtConvOp":
		return func(b *compiler.Builder, _ op.Op, x ...*compiler.Array) *compiler.Array { return b.Same(x[0]) }
	case "sliceOp":
		return newSlice(fields, o.Operands[0], tensors.Size(o.Shape)).lowerTake
	case "sliceIncrOp":
		return newSlice(fields, o.Operands[0], sizeOf(o.Operands[1])).lowerSpread
	case "im2colOp":
		return func(b *compiler.Builder, o op.Op, x ...*compiler.Array) *compiler.Array {
			images, windows := Shape(o.Operands[0]), patchWindows(fields, o.Shape)
			return b.Transpose(b.Windows(x[0], images, windows), op.Covered(images, windows), channelsAfterPlaces)
		}
	case "col2imOp":
		return func(b *compiler.Builder, o op.Op, x ...*compiler.Array) *compiler.Array {
			return b.Unwindows(x[0], o.Shape, patchWindows(fields, Shape(o.Operands[0])), channelsAfterPlaces)
		}
	case "globalAveragePoolOp":
		return func(b *compiler.Builder, o op.Op, x ...*compiler.Array) *compiler.Array {
			pixels := x[0].Size() / tensors.Size(o.Shape)
			return b.Scale(b.Sum(x[0], []int{tensors.Size(o.Shape), pixels}, []int{1}), 1/float64(pixels))
		}
	case "softmaxDiffOp":
		return softmaxGradient(softmaxAxes(fields, o.Shape), fields.FieldByName("isLog").Bool())
	case "dropoutOp":
		return dropout(fields)
	case "dropoutDiffOp":
		return dropout(fields.Field(0).Elem())
	case "BatchNormOp":
		return batchNorm{fields}.lower
	case "batchnormDiffOp":
		return batchNorm{fields.Field(0).Elem()}.lowerGradient
	case "randomOp":
		return func(b *compiler.Builder, o op.Op, _ ...*compiler.Array) *compiler.Array {
			return b.Generated(tensors.Size(o.Shape), draw(fields))
		}
	}
	return nil
}

// channelsAfterPlaces is the order in which Im2Col has the axes of [op.Windows].
var channelsAfterPlaces = []int{0, 2, 3, 1, 4, 5}

func patchWindows(fields reflect.Value, patches []int) (windows []compiler.Window) {
	for i, side := range []string{"H", "W"} {
		windows = append(windows, compiler.Window{
			Axis: 2 + i, Size: whole(fields, strings.ToLower(side)), Places: patches[1+i],
			Stride: whole(fields, "stride"+side), Dilation: whole(fields, "dilation"+side), Pad: whole(fields, "pad"+side),
		})
	}
	return windows
}

func softmaxGradient(axes []int, logarithm bool) lowering {
	return func(b *compiler.Builder, o op.Op, x ...*compiler.Array) *compiler.Array {
		y, gradient := x[1], b.Stretch(x[2], x[1].Size())
		totals := func(x *compiler.Array) *compiler.Array { return b.Broadcast(b.Sum(x, o.Shape, axes), o.Shape, axes) }
		if logarithm {
			return b.Apply(kernel.Minus, gradient, b.Apply(kernel.Times, b.Unary(kernel.Exp, y), totals(gradient)))
		}
		return b.Apply(kernel.Times, y, b.Apply(kernel.Minus, gradient, totals(b.Apply(kernel.Times, gradient, y))))
	}
}

// training reports whether an op is in training mode, and relies on its staying so.
func training(b *compiler.Builder, flag *bool) bool {
	now := *flag
	b.Assume(func() bool { return *flag == now })
	return now
}

// dropout multiplies the last operand by a mask, which the op shares with its gradient.
// gorgonia's own gradient divides by the share that is dropped, and not by the share that is kept.
func dropout(fields reflect.Value) lowering {
	return func(b *compiler.Builder, _ op.Op, x ...*compiler.Array) *compiler.Array {
		keep, last, flag := 1-fields.FieldByName("probability").Float(), x[len(x)-1], pointer[bool](fields, "isTraining")
		if !training(b, flag) || keep == 1 {
			return b.Same(last)
		}
		mask := compiler.Share(b, flag, func() *compiler.Array {
			random, factors := newRandom(), [...]float64{0, 1 / keep}
			return b.Noise(x[0], func(int) float64 { return factors[basic.OneIf(random.Float64() < keep)] })
		})
		return b.Apply(kernel.Times, last, mask)
	}
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())) }

// draw returns the generator of a random node.
func draw(fields reflect.Value) func(int) float64 {
	const uniform, gaussian = 0, 1 // gorgonia's numbers for them
	const fewTrials = 32           // cheaper to try than to draw from the distribution
	random, a, b := newRandom(), fields.FieldByName("a").Float(), fields.FieldByName("b").Float()
	switch which := fields.FieldByName("which").Uint(); {
	case which == uniform:
		return func(int) float64 { return a + (b-a)*random.Float64() }
	case which == gaussian:
		return func(int) float64 { return a + b*random.NormFloat64() }
	case a > fewTrials:
		binomial := distuv.Binomial{N: math.Trunc(a), P: b, Src: random}
		return func(int) float64 { return binomial.Rand() }
	}
	return func(int) float64 {
		successes := 0
		for range int(a) {
			successes += basic.OneIf(random.Float64() < b)
		}
		return float64(successes)
	}
}
