package fused

import (
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/kernel"
)

// layers holds what the ops of a layer share with those of its gradient.
type layers struct {
	poolings map[pooled]pooling
	norms    map[*G.BatchNormOp]normalised
	kept     []*value // what the steps after a run read
}

// lowerLayer spells out an op with the few that the machine has.
func (l *lowering) lowerLayer(n *G.Node, op node.Layer) tensorOrSum {
	const mostIDs = 1 << 24 // beyond which a float32 skips whole numbers
	operand := func(i int) view { return l.view(op.Operands[i]) }
	switch shape := node.Shape(n); op.Name {
	case "convert":
		return tensorOf(operand(0))
	case "concat":
		return l.concat(n, op)
	case "slice":
		if s, ok := l.sliced(op, size(n)); ok {
			return l.take(operand(0), s)
		}
	case "unslice":
		if s, ok := l.sliced(op, size(op.Operands[0])); ok {
			return l.spread(op.Operands[0], s)
		}
	case "gather":
		if s := byIDs(node.Shape(op.Operands[0]), op.Axis, operand(1)); s.length <= mostIDs && s.outer*s.ids.size()*s.inner == size(n) {
			return l.take(operand(0), s)
		}
	case "scatter":
		if s := byIDs(shape, op.Axis, operand(1)); s.length <= mostIDs && s.outer*s.ids.size()*s.inner == size(op.Operands[0]) {
			return l.spread(op.Operands[0], s)
		}
	case "patches":
		return tensorOf(l.patches(operand(0), op.Window))
	case "unpatches":
		return tensorOf(l.unpatches(op.Operands[0], op.Window))
	case "pool":
		return tensorOf(l.pool(op))
	case "unpool":
		return tensorOf(l.unpool(l.pooling(op.Operands[0], op.Window), operand(1)))
	case "average":
		pixels := size(op.Operands[0]) / size(n)
		return tensorOf(l.scale(l.store(l.total(grid(size(n), pixels).spanning(result, 0), operand(0))), 1/float64(pixels)))
	case "softmax", "logsoftmax":
		return tensorOf(l.softmax(operand(0), newLines(shape, op.Axis), strings.Contains(op.Name, "log")))
	case "dsoftmax", "dlogsoftmax":
		return tensorOf(l.softmaxGradient(operand(0), operand(1), newLines(shape, op.Axis), strings.Contains(op.Name, "log")))
	case "dropout":
		return tensorOf(l.dropout(operand(0), op))
	case "ddropout":
		return tensorOf(l.dropoutGradient(operand(0), operand(1), op.Numbers[0]))
	case "batchnorm":
		return tensorOf(l.normalise(op).y)
	case "dbatchnorm":
		return tensorOf(l.normaliseGradient(op))
	case "uniform", "gaussian", "binomial":
		return tensorOf(l.generated(size(n), draw(op)))
	}
	return tensorOrSum{}
}

// lines says how a tensor is cut into lines that each have a sum or a maximum.
type lines struct {
	shape [3]int
	kept  []int // the axes that tell lines apart
}

// newLines returns the lines along one axis.
func newLines(shape []int, axis int) lines {
	outer, length, inner := around(shape, axis)
	return lines{[...]int{outer, length, inner}, []int{0, 2}}
}

func (s lines) loops() nest { return grid(s.shape[:]...).spanning(result, s.kept...) }

func (b *builder) sums(x view, s lines) view { return b.store(b.total(s.loops(), x)) }

// repeat returns a tensor with each of x's elements all along its line.
func (b *builder) repeat(x view, s lines) view { return b.pick(x, 0, s.loops().axes(result)...) }

var (
	exp     = kernel.Lookup("exp")
	ln      = kernel.Lookup("ln")
	unequal = kernel.Lookup("!=")
)

func (b *builder) softmax(x view, s lines, logarithm bool) view {
	shifted := b.apply(minus, x, b.repeat(b.store(b.maximum(s.loops(), x)), s))
	odds := b.unary(exp, shifted)
	total := b.repeat(b.sums(odds, s), s)
	if logarithm {
		return b.apply(minus, shifted, b.unary(ln, total))
	}
	return b.apply(times, odds, b.power(total, -1))
}

func (b *builder) softmaxGradient(y, gradient view, s lines, logarithm bool) view {
	if logarithm {
		return b.apply(minus, gradient, b.apply(times, b.unary(exp, y), b.repeat(b.sums(gradient, s), s)))
	}
	return b.apply(times, y, b.apply(minus, gradient, b.repeat(b.sums(b.apply(times, gradient, y), s), s)))
}

// training reports whether an op is in training mode, and relies on its staying so.
func (l *lowering) training(op node.Layer) bool {
	now := *op.Training
	l.assume(func() bool { return *op.Training == now })
	return now
}

func (l *lowering) dropout(x view, op node.Layer) view {
	keep := 1 - op.Numbers[0]
	if !l.training(op) || keep == 1 {
		return x
	}
	random, factors := newRandom(), [...]float64{0, 1 / keep}
	mask := l.generated(x.size(), func(int) float64 { return factors[basic.OneIf(random.Float64() < keep)] })
	if !x.repeats() { // any layout is as random as another
		mask.axes = toward(x.axes).packed(result, like(result)).axes(result)
	}
	return l.apply(times, x, mask)
}

// dropoutGradient computes what gorgonia's op does, which divides by the share that
// is dropped and not by the share that is kept.
func (b *builder) dropoutGradient(y, gradient view, dropped float64) view {
	if dropped == 0 {
		return b.stretch(b.number(0), y.size())
	}
	return b.scale(b.apply(times, b.apply(unequal, y, b.number(0)), gradient), 1/dropped)
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())) }

// draw returns the generator of a random node.
func draw(op node.Layer) func(int) float64 {
	const fewTrials = 32 // cheaper to try than to draw from the distribution
	random, a, b := newRandom(), op.Numbers[0], op.Numbers[1]
	switch {
	case op.Name == "uniform":
		return func(int) float64 { return a + (b-a)*random.Float64() }
	case op.Name == "gaussian":
		return func(int) float64 { return a + b*random.NormFloat64() }
	case a > fewTrials:
		binomial := distuv.Binomial{N: math.Trunc(a), P: b, Src: random}
		return func(int) float64 { return binomial.Rand() }
	}
	return func(int) float64 {
		successes := 0
		for range int(a) {
			if random.Float64() < b {
				successes++
			}
		}
		return float64(successes)
	}
}

// normalised is the result of a batch norm.
type normalised struct {
	y, scale view // scale is 1/σ at each element
	channels lines
}

func (l *lowering) normalise(op node.Layer) normalised {
	if norm, ok := l.norms[op.BatchNorm]; ok {
		return norm
	}
	x, norm := l.view(op.Operands[0]), normalised{channels: newLines(node.Shape(op.Operands[0]), 1)}
	norm.channels.kept = []int{1}
	runningMean, runningVariance := op.BatchNorm.Stats()
	mean, variance := l.constant(runningMean), l.constant(runningVariance)
	training := l.training(op)
	if training {
		mean = l.means(x, norm.channels)
	}
	centred := l.apply(minus, x, l.repeat(mean, norm.channels))
	if training {
		variance = l.means(l.power(centred, 2), norm.channels)
		count := float64(x.size() / mean.size())
		l.track(runningMean, mean, op.Numbers[0])
		l.track(runningVariance, l.scale(variance, count/(count-1)), op.Numbers[0])
	}
	norm.scale = l.repeat(l.power(l.apply(plus, variance, l.number(op.Numbers[1])), -0.5), norm.channels)
	norm.y = l.apply(times, centred, norm.scale)
	l.norms[op.BatchNorm] = norm
	return norm
}

func (b *builder) means(x view, s lines) view {
	sums := b.sums(x, s)
	return b.scale(sums, float64(sums.size())/float64(x.size()))
}

// track moves a running statistic towards x after each run.
func (l *lowering) track(running G.Value, x view, momentum float64) {
	next := l.box(l.apply(plus, l.scale(x, momentum), l.scale(l.constant(running), 1-momentum)), running.Shape(), l.dtype())
	l.kept = append(l.kept, next)
	l.after = append(l.after, func() error {
		ops.Copy(running, next.boxed)
		return nil
	})
}

func (l *lowering) normaliseGradient(op node.Layer) view {
	norm, gradient := l.normalise(op), l.view(op.Operands[1])
	if l.training(op) { // the mean and the variance depend on x too
		mean := l.repeat(l.means(gradient, norm.channels), norm.channels)
		slope := l.repeat(l.means(l.apply(times, gradient, norm.y), norm.channels), norm.channels)
		gradient = l.apply(minus, l.apply(minus, gradient, mean), l.apply(times, norm.y, slope))
	}
	return l.apply(times, gradient, norm.scale)
}
