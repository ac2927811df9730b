package ops

import G "gorgonia.org/gorgonia"

// Huber returns r²/2 for each residual r within the scalar delta of zero, and beyond
// that the straight line which continues it.
func Huber(residual, delta *G.Node) *G.Node {
	constant := func(x float64) *G.Node { return Constant(x, residual.Dtype()) }
	size := G.Must(G.Abs(residual))
	// Choosing by a mask, which has no gradient, loses no digits to an outlier.
	far := G.Must(G.Gt(size, delta, true))
	near := G.Must(G.Sub(constant(1), far))
	curve := product(constant(0.5), G.Must(G.Square(size)))
	line := product(delta, G.Must(G.Sub(size, product(constant(0.5), delta))))
	return G.Must(G.Add(G.Must(G.HadamardProd(near, curve)), G.Must(G.HadamardProd(far, line))))
}

// BinaryCrossEntropy returns that of each logit and its target. The textbook's
// log(sigmoid(z)) is infinite for large z, and this is not.
func BinaryCrossEntropy(logits, targets *G.Node) *G.Node {
	return G.Must(G.Sub(G.Must(G.Softplus(logits)), G.Must(G.HadamardProd(targets, logits))))
}
