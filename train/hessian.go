package train

// The most weights for which the whole Hessian is formed.
const (
	maxHessian        = 2500 // 50 MB, factored in a tenth of a second
	maxNetworkHessian = 50   // it takes a product for each weight, and is seldom needed
)

// maxHessianWork is the most multiply-adds that a whole Hessian may cost: about a
// quarter of a minute on two cores.
const maxHessianWork = 2e12

// hessianWork estimates those of a model that is linear in the columns. Each pair
// of its outputs, such as classes, takes a second derivative of every row's loss.
func (t *trainer) hessianWork() float64 {
	const perDerivative = 250 // measured on softmax, beside the speed of a matrix product
	weights := float64(t.size())
	outputs := weights / float64(t.trainData.X.Shape()[1])
	return float64(t.trainData.X.Shape()[0]) * (weights*weights/2 + perDerivative*outputs*outputs)
}

// wholeHessian reports whether Newton's equations are best solved with the whole
// Hessian, rather than with its products.
func (t *trainer) wholeHessian() bool {
	const worthwhile = 200 // weights: conjugate gradients would cost no less
	switch {
	case !t.better.TwiceDifferentiable(), t.hessianWork() > maxHessianWork:
		return false
	case t.blank.structure.Network:
		return t.size() <= maxNetworkHessian
	case t.blank.model.HasPenalty() || t.derived || t.size() > t.train.Rows(): // no standard errors will need it
		return t.size() <= worthwhile
	}
	return t.size() <= maxHessian
}
