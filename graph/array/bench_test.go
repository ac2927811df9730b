package array_test

import (
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/fused"
)

// BenchmarkOps times the value and the gradient of the sum of squares of some ops, in float32.
func BenchmarkOps(b *testing.B) {
	conv := func(in *inputs, channels, groups int, w array.Window) *G.Node {
		w.Groups = groups
		return array.Conv(in.x(16, channels, 28, 28), in.x(channels, channels/groups, 3, 3), w)
	}
	for name, build := range map[string]expression{
		"CumSum/rows":    func(in *inputs) *G.Node { return array.CumSum(in.x(1000, 500), 0) },
		"CumSum/columns": func(in *inputs) *G.Node { return array.CumSum(in.x(1000, 500), 1) },
		"CumSum/vector":  func(in *inputs) *G.Node { return array.CumSum(in.x(500_000), 0) },
		"Einsum": func(in *inputs) *G.Node {
			return array.Einsum("bqhd,bkhd->bhqk", in.x(16, 64, 4, 32), in.x(16, 64, 4, 32))
		},
		"Conv/plain":     func(in *inputs) *G.Node { return conv(in, 32, 1, array.Window{Pad: list(1)}) },
		"Conv/dilated":   func(in *inputs) *G.Node { return conv(in, 32, 1, array.Window{Pad: list(2), Dilation: list(2)}) },
		"Conv/grouped":   func(in *inputs) *G.Node { return conv(in, 64, 4, array.Window{Pad: list(1)}) },
		"Conv/depthwise": func(in *inputs) *G.Node { return conv(in, 64, 64, array.Window{Pad: list(1)}) },
		"Gather/rows":    func(in *inputs) *G.Node { return array.Gather(in.x(5000, 128), 0, in.ids(1000, 4000)) },
		"Gather/columns": func(in *inputs) *G.Node { return array.Gather(in.x(128, 5000), 1, in.ids(1000, 4000)) },
		"GatherElements": func(in *inputs) *G.Node { return array.GatherElements(in.x(1000, 500), 1, in.ids(500, 1000, 100)) },
		"SliceStep":      func(in *inputs) *G.Node { return array.SliceStep(in.x(1000, 500), 1, 1, array.End, 2) },
		"Pad":            func(in *inputs) *G.Node { return array.Pad(in.x(1000, 500), 1, 3, 4) },
		"Erf":            func(in *inputs) *G.Node { return array.Erf(in.x(1000, 500)) },
		"Gammaln":        func(in *inputs) *G.Node { return array.Gammaln(in.positive(1000, 500)) },
	} {
		b.Run(name, func(b *testing.B) {
			in := newInputs(G.Float32)
			loss := array.Sum(array.Square(build(in)))
			if _, err := G.Grad(loss, in.all...); err != nil {
				b.Fatal(err)
			}
			machine, err := fused.New(loss, in.all)
			for err == nil && b.Loop() {
				err = machine.RunAll()
			}
			if err != nil {
				b.Fatal(err)
			}
			machine.Close()
		})
	}
}
