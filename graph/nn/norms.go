package nn

import (
	"cmp"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
)

// These are PyTorch's defaults.
const (
	epsilon  = 1e-5 // is added to a variance, which may be zero
	momentum = 0.1  // is each batch's share of a running statistic
)

// NormOptions are the settings of [LayerNormWith].
type NormOptions struct {
	Epsilon float64 // is added to the variance; 1e-5 by default
	NoBias  bool    // leaves out b
}

// LayerNorm standardises x along its last axis, and then gives each feature a learned
// gain and bias.
func LayerNorm(s *graph.Scope, name string, x *G.Node) *G.Node {
	return LayerNormWith(s, name, x, NormOptions{})
}

// LayerNormWith is [LayerNorm] with options.
func LayerNormWith(s *graph.Scope, name string, x *G.Node, o NormOptions) *G.Node {
	needFeatures("LayerNorm", name, x)
	if o.Epsilon != 0 && !basic.Positive(o.Epsilon) {
		refuse("LayerNorm", name, "epsilon is %v: make it positive and finite", o.Epsilon)
	}
	centred := array.Sub(x, array.ExpandDims(array.Mean(x, -1), -1))
	return o.rescale(s, name, centred, meanSquare(centred))
}

// RMSNorm divides x by the root of its mean square along the last axis, to which it first
// adds 1e-5, and then gives each feature a learned gain.
func RMSNorm(s *graph.Scope, name string, x *G.Node) *G.Node {
	needFeatures("RMSNorm", name, x)
	return NormOptions{NoBias: true}.rescale(s, name, x, meanSquare(x))
}

func meanSquare(x *G.Node) *G.Node { return array.ExpandDims(array.Mean(array.Square(x), -1), -1) }

// BatchNorm standardises each feature or channel of x, and then gives it a learned gain
// and bias. In training it goes by the batch's mean and variance, and keeps running
// averages of them. It goes by those when it predicts, or has only one value.
func BatchNorm(s *graph.Scope, name string, x *G.Node) *G.Node {
	needFeatures("BatchNorm", name, x)
	mean, variance := s.State(name+".mean", 0, width(x)), s.State(name+".variance", 1, width(x))
	aliasFeatures(s, name+".mean", name+runningMean, x)
	aliasFeatures(s, name+".variance", name+".running_var", x)
	count := float64(x.Shape().TotalSize() / width(x))
	if !s.Training() || count == 1 {
		return standardised(s, name, array.Sub(x, mean), s.Constant(0), variance)
	}
	// The result is the same whatever constant is taken from x first. With the mean's value for
	// that no digits are lost, and the gradient takes one pass over the batch less than by the mean itself.
	others := basic.Range(0, x.Dims()-1)
	batchMean := array.Mean(x, others...)
	centre := array.Detach(batchMean)
	shifted, rest := array.Sub(x, centre), array.Sub(batchMean, centre)
	batchVariance := array.Sub(array.Mean(array.Square(shifted), others...), array.Square(rest))
	s.Update(mean, blend(mean, batchMean))
	s.Update(variance, blend(variance, array.Mul(batchVariance, count/(count-1)))) // without its bias
	return standardised(s, name, shifted, rest, batchVariance)
}

// standardised works out a factor and a term for each feature, so that x itself takes only two ops.
func standardised(s *graph.Scope, name string, x, mean, variance *G.Node) *G.Node {
	gain, b := s.Gain(name+".gain", width(x)), s.Bias(name+".b", width(x))
	aliasFeatures(s, name+".gain", name+".weight", x)
	aliasFeatures(s, name+".b", name+".bias", x)
	factor := array.Div(gain, array.Sqrt(array.Add(variance, epsilon)))
	return array.Add(array.Mul(x, factor), array.Sub(b, array.Mul(mean, factor)))
}

func blend(running, latest *G.Node) *G.Node {
	return array.Add(array.Mul(running, 1-momentum), array.Mul(latest, momentum))
}

// rescale divides by the standard deviation, and applies the gain and the bias.
func (o NormOptions) rescale(s *graph.Scope, name string, centred, variance *G.Node) *G.Node {
	z := array.Mul(centred, array.Div(1, array.Sqrt(array.Add(variance, cmp.Or(o.Epsilon, epsilon)))))
	z = array.Mul(z, s.Gain(name+".gain", width(z)))
	aliasFeatures(s, name+".gain", name+".weight", z)
	if o.NoBias {
		return z
	}
	return addBias(s, name, z)
}
