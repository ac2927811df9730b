package nn

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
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
	m := asMatrix(x)
	centred := G.Must(G.BroadcastSub(m, G.Must(G.Mean(m, 1)), nil, acrossColumns))
	variance := G.Must(G.Mean(G.Must(G.Square(centred)), 1))
	return Reshape(rescale(s, name, centred, variance, acrossColumns), x.Shape()...)
}

// BatchNorm standardises each feature or channel of x, and then gives it a learned gain
// and bias. In training it goes by the batch's mean and variance, and keeps running
// averages of them. It goes by those when it predicts, or has only one value.
func BatchNorm(s *graph.Scope, name string, x *G.Node) *G.Node {
	needFeatures("BatchNorm", name, x)
	m := asMatrix(x)
	mean, variance := s.State(name+".mean", 0, width(x)), s.State(name+".variance", 1, width(x))
	count := float64(m.Shape()[0])
	if !s.Training() || count == 1 {
		centred := G.Must(G.BroadcastSub(m, mean, nil, downRows))
		return Reshape(rescale(s, name, centred, variance, downRows), x.Shape()...)
	}
	batchMean := G.Must(G.Mean(m, 0))
	centred := G.Must(G.BroadcastSub(m, batchMean, nil, downRows))
	batchVariance := G.Must(G.Mean(G.Must(G.Square(centred)), 0))
	s.Update(mean, blend(mean, batchMean))
	s.Update(variance, blend(variance, scaled(batchVariance, count/(count-1)))) // without its bias
	return Reshape(rescale(s, name, centred, batchVariance, downRows), x.Shape()...)
}

func blend(running, latest *G.Node) *G.Node {
	return Add(scaled(running, 1-momentum), scaled(latest, momentum))
}

// rescale divides a matrix by the deviation of its rows or columns, and applies the
// gain and the bias.
func rescale(s *graph.Scope, name string, centred, variance *G.Node, along []byte) *G.Node {
	factor := G.Must(G.Inverse(G.Must(G.Sqrt(G.Must(G.Add(variance, s.Constant(epsilon)))))))
	z := G.Must(G.BroadcastHadamardProd(centred, factor, nil, along))
	z = G.Must(G.BroadcastHadamardProd(z, s.Gain(name+".gain", width(z)), nil, downRows))
	return G.Must(G.BroadcastAdd(z, s.Bias(name+".b", width(z)), nil, downRows))
}
