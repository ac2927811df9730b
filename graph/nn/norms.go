package nn

import (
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

// LayerNorm standardises x along its last axis, and then gives each feature a learned
// gain and bias.
func LayerNorm(s *graph.Scope, name string, x *G.Node) *G.Node {
	needFeatures("LayerNorm", name, x)
	centred := array.Sub(x, array.ExpandDims(array.Mean(x, -1), -1))
	return rescale(s, name, centred, array.ExpandDims(array.Mean(array.Square(centred), -1), -1))
}

// BatchNorm standardises each feature or channel of x, and then gives it a learned gain
// and bias. In training it goes by the batch's mean and variance, and keeps running
// averages of them. It goes by those when it predicts, or has only one value.
func BatchNorm(s *graph.Scope, name string, x *G.Node) *G.Node {
	needFeatures("BatchNorm", name, x)
	mean, variance := s.State(name+".mean", 0, width(x)), s.State(name+".variance", 1, width(x))
	count := float64(x.Shape().TotalSize() / width(x))
	if !s.Training() || count == 1 {
		return rescale(s, name, array.Sub(x, mean), variance)
	}
	others := basic.Range(0, x.Dims()-1)
	batchMean := array.Mean(x, others...)
	centred := array.Sub(x, batchMean)
	batchVariance := array.Mean(array.Square(centred), others...)
	s.Update(mean, blend(mean, batchMean))
	s.Update(variance, blend(variance, array.Mul(batchVariance, count/(count-1)))) // without its bias
	return rescale(s, name, centred, batchVariance)
}

func blend(running, latest *G.Node) *G.Node {
	return array.Add(array.Mul(running, 1-momentum), array.Mul(latest, momentum))
}

// rescale divides by the standard deviation, and applies the gain and the bias.
func rescale(s *graph.Scope, name string, centred, variance *G.Node) *G.Node {
	z := array.Mul(centred, array.Div(1, array.Sqrt(array.Add(variance, epsilon))))
	z = array.Mul(z, s.Gain(name+".gain", width(z)))
	return array.Add(z, s.Bias(name+".b", width(z)))
}
