package graph

import (
	"math"
	"math/rand/v2"
	"slices"

	"gorgonia.org/tensor"
)

// DependsOnClassOrder reports whether a classifier's loss is seen to change if the classes are
// numbered another way, and each class takes its own weights along. An ordinal loss does.
func DependsOnClassOrder(m Model, d Data) bool {
	const rounding, tries = 1e-9, 4
	k, turned := len(d.Classes), d
	turned.Y = d.Y.Clone().(*tensor.Dense)
	for i, class := range d.Y.Float64s() {
		turned.Y.Float64s()[i] = float64((int(class) + 1) % k)
	}
	g, err := New(m, d)
	other, otherErr := New(m, turned)
	if err != nil || otherErr != nil {
		return false
	}
	random := rand.New(rand.NewPCG(1, 1))
	for try := range tries {
		// Rising weights suit a loss that is defined only for thresholds in order.
		for j := range g.Weights {
			g.Weights[j] = (float64(j*(try%2)) + random.Float64()) / float64(1+g.Size())
		}
		for _, p := range g.Layout {
			for i := range p.Size {
				other.Weights[p.Offset+p.nextClass(i, k)] = g.Weights[p.Offset+i]
			}
		}
		loss, _ := g.Forward()
		if otherLoss, _ := other.Forward(); math.Abs(loss-otherLoss) > rounding*math.Abs(loss) {
			return true
		}
	}
	return false
}

// nextClass returns the place of the weight that is to the next of k classes what weight i is to its own.
// Its axis of classes is the last of that length, other than the features'.
func (p Param) nextClass(i, k int) int {
	for axis, length := range slices.Backward(p.Shape) {
		if length == k && axis != p.FeatureAxis {
			class := i / p.stride(axis) % k
			return i + ((class+1)%k-class)*p.stride(axis)
		}
	}
	return i
}
