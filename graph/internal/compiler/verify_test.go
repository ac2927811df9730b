package compiler

import (
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/kernel"
)

// sumOfProducts plans A times Aᵀ·x + Bᵀ·x in each row: a sum of two terms, which a later pass reads.
func sumOfProducts() (p *plan, total *value) {
	const rows, cols = 100, 3
	b := NewBuilder(G.Float64, nil)
	input := func(size int) *Array { return b.Generated(size, func(int) float64 { return 1 }) }
	a, x := b.Unary(kernel.Exp, b.Unary(kernel.Tanh, input(rows*cols))), input(rows)
	product := func(matrix *Array) *Array {
		p := b.Contract(matrix, x, [2][]int{{1, 0}, {1}}, []int{cols, rows}, 1)
		p.Sole = true
		return p
	}
	sum := b.Apply(kernel.Plus, product(a), product(input(rows*cols)))
	b.OutputNumbers(b.Apply(kernel.Times, a, b.Broadcast(sum, []int{rows, cols}, []int{0})))
	return newPlan(b.outputs, b.lanes()), sum.view.of
}

func TestVerifyFindsBrokenPlans(t *testing.T) {
	if p, _ := sumOfProducts(); p.verify() != nil {
		t.Fatal("it refuses a sound plan")
	}
	for want, damage := range map[string]func(p *plan, total *value){
		"out of order":          func(_ *plan, total *value) { slices.Reverse(total.terms) },
		"before it is complete": func(p *plan, _ *value) { slices.Reverse(p.run) },
		"leaves its array":      func(_ *plan, total *value) { total.terms[0].at[left].offset++ },
		"given to another":      func(_ *plan, total *value) { total.stored = false },
		"tiles are being written": func(p *plan, total *value) {
			first, last := total.last().pass, p.run[len(p.run)-1]
			first.terms, last.terms = append(first.terms, last.terms...), nil
		},
	} {
		p, total := sumOfProducts()
		damage(p, total)
		if err := p.verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
