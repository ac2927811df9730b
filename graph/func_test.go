package graph_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/nn"
)

var bothTypes = []tensor.Dtype{graph.Float32, graph.Float64}

func tensorOf[T any](numbers []T, shape ...int) *tensor.Dense {
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(numbers))
}

// sines returns numbers without a pattern.
func sines(shape ...int) *tensor.Dense {
	numbers := make([]float64, tensor.Shape(shape).TotalSize())
	for i := range numbers {
		numbers[i] = math.Sin(0.7*float64(i*i) + 1)
	}
	return tensorOf(numbers, shape...)
}

// called returns the numbers of each of a function's outputs.
func called(t *testing.T, f *graph.Func, in ...*tensor.Dense) (all [][]float64) {
	t.Helper()
	out, err := f.Call(t.Context(), in...)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range out {
		if o.Dtype() == graph.Float64 {
			all = append(all, o.Float64s())
			continue
		}
		var wide []float64
		for _, x := range o.Float32s() {
			wide = append(wide, float64(x))
		}
		all = append(all, wide)
	}
	return all
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("the error is %v, and does not mention %q", err, want)
	}
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// single compiles a function that has one input and one output.
func single(params *graph.Params, build func(s *graph.Scope, x *G.Node) *G.Node) *graph.Func {
	return graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes { return G.Nodes{build(s, in[0])} })
}

func doubled(_ *graph.Scope, x *G.Node) *G.Node { return array.Mul(x, 2) }

func layer(s *graph.Scope, x *G.Node) *G.Node { return nn.Dense(s, "layer", x, 2) }

func TestAFuncHasAnyInputsAndOutputs(t *testing.T) {
	for _, dtype := range bothTypes {
		f := graph.Compile(graph.NewParams(dtype, 1), func(s *graph.Scope, in ...*G.Node) G.Nodes {
			x, ids, keep, factor := in[0], in[1], in[2], in[3]
			picked := array.Mul(array.Where(keep, array.Gather(x, 0, ids), 0), factor)
			return G.Nodes{picked, array.Sum(picked), picked, x, s.Gain("gain"), s.Constant(7)}
		})
		in := []*tensor.Dense{tensorOf([]float64{1, 2, 3}, 3), tensorOf([]int{2, 0, 2, 1}, 2, 2), tensorOf([]bool{true, true, false, true}, 2, 2), tensor.New(tensor.FromScalar(10))}
		out := must(f.Call(t.Context(), in...))
		for i, shape := range [][]int{{2, 2}, {}, {2, 2}, {3}, {}, {}} {
			if !slices.Equal(out[i].Shape(), shape) || out[i].Dtype() != dtype {
				t.Errorf("output %d is %v of %v, want %v of %v", i, out[i].Shape(), out[i].Dtype(), shape, dtype)
			}
			out[i].Zero() // Each is a copy, so this harms nothing.
		}
		first := called(t, f, in...)
		in[3] = tensor.New(tensor.FromScalar(float32(0.5)))
		near(t, "the second call", called(t, f, in...)[1], []float64{3})
		near(t, "the first call", first, [][]float64{{30, 10, 0, 20}, {60}, {30, 10, 0, 20}, {1, 2, 3}, {1}, {7}})
	}
}

func TestAnInputMayHaveAnyTypeAndLayout(t *testing.T) {
	type change = func(*tensor.Dense) *tensor.Dense
	sliced := func(by ...tensor.Slice) change {
		return func(x *tensor.Dense) *tensor.Dense { return must(x.Slice(by...)).(*tensor.Dense) }
	}
	transposed := func(x *tensor.Dense) *tensor.Dense { return must(x, x.T()) }
	for _, dtype := range bothTypes {
		f := single(graph.NewParams(dtype, 1), doubled)
		for name, c := range map[string]struct {
			change
			want []float64
		}{
			"whole":              {sliced(nil), []float64{0, 1, 2, 3, 4, 5}},
			"transposed":         {transposed, []float64{0, 2, 4, 1, 3, 5}},
			"rows":               {sliced(G.S(1, 3)), []float64{2, 3, 4, 5}},
			"a column":           {sliced(nil, G.S(1)), []float64{1, 3, 5}},
			"one number":         {sliced(G.S(1), G.S(1)), []float64{3}},
			"a transposed slice": {func(x *tensor.Dense) *tensor.Dense { return transposed(sliced(G.S(1, 3))(x)) }, []float64{2, 4, 3, 5}},
			"a sliced transpose": {func(x *tensor.Dense) *tensor.Dense { return sliced(nil, G.S(1, 3))(transposed(x)) }, []float64{2, 4, 3, 5}},
		} {
			for _, numbers := range []any{
				[]float64{0, 1, 2, 3, 4, 5}, []float32{0, 1, 2, 3, 4, 5}, []int{0, 1, 2, 3, 4, 5}, []int64{0, 1, 2, 3, 4, 5},
				[]int32{0, 1, 2, 3, 4, 5}, []uint16{0, 1, 2, 3, 4, 5}, []uint8{0, 1, 2, 3, 4, 5}, []bool{false, true, false, true, false, true},
			} {
				var want []float64
				for _, x := range c.want {
					if _, bools := numbers.([]bool); bools {
						x = math.Mod(x, 2)
					}
					want = append(want, 2*x)
				}
				x := c.change(tensor.New(tensor.WithShape(3, 2), tensor.WithBacking(numbers)))
				near(t, fmt.Sprintf("%s of %T in %v", name, numbers, dtype), called(t, f, x)[0], want)
			}
		}
	}
}

// A causal model gives a prefix of a sequence what it gives that part of the whole.
func TestAFuncTakesOtherBatchSizesAndLengths(t *testing.T) {
	const rows, steps, width = 3, 5, 4
	f := single(graph.NewParams(graph.Float64, 1), func(s *graph.Scope, ids *G.Node) *G.Node {
		h := nn.PositionsUpTo(s, "position", nn.Embedding(s, "token", ids, 7, width), steps)
		return nn.CausalAttention(s, "attention", h, 2)
	})
	ids := []int{1, 4, 2, 6, 0, 3, 3, 5, 1, 2, 6, 0, 4, 4, 5}
	whole := called(t, f, tensorOf(ids, rows, steps))[0]
	for _, shape := range [][]int{{1, 1}, {1, 5}, {3, 1}, {2, 3}, {3, 2}, {3, 5}} {
		var part []int
		var want []float64
		for row := range shape[0] {
			part, want = append(part, ids[row*steps:][:shape[1]]...), append(want, whole[row*steps*width:][:shape[1]*width]...)
		}
		near(t, fmt.Sprint(shape), called(t, f, tensorOf(part, shape...))[0], want)
	}
}

func TestFuncsShareOneCopyOfTheWeights(t *testing.T) {
	const size = 1000
	params := graph.NewParams(graph.Float32, 1)
	product := single(params, func(s *graph.Scope, x *G.Node) *G.Node { return array.Max(array.MatMul(x, s.Param("W", size, size))) })
	largest := single(params, func(s *graph.Scope, _ *G.Node) *G.Node { return array.Max(s.Param("W", size, size)) })
	ones := func(rows int) *tensor.Dense { return tensorOf(slices.Repeat([]float32{1}, rows*size), rows, size) }
	for _, weight := range []float64{0, 2} {
		succeeds(t, product.Declare([]int{1, size}))
		params.Find("W").Fill(func(int) float64 { return weight })
		near(t, "the results", slices.Concat(called(t, product, ones(1))[0], called(t, largest, ones(1))[0]), []float64{weight * size, weight})
	}
	for _, rows := range []int{2, 3, 16} {
		if bytes := memtest.Bytes(t, func() { called(t, product, ones(rows)) }); bytes > size*size {
			t.Errorf("%d rows take %d bytes, and the weights are %d", rows, bytes, 4*size*size)
		}
	}
}

func TestAFuncKeepsMachinesForItsLatestShapes(t *testing.T) {
	const kept = 32
	built := false
	f := single(graph.NewParams(graph.Float64, 1), func(s *graph.Scope, x *G.Node) *G.Node { built = true; return doubled(s, x) })
	builds := func(size int) bool {
		built = false
		called(t, f, sines(size))
		return built
	}
	for round, want := range []bool{true, false} {
		for size := 1; size <= kept; size++ {
			if builds(size) != want {
				t.Errorf("in round %d, the size %d is built: %v", round, size, !want)
			}
		}
	}
	near(t, "whether a new size, a recent one and the oldest are built", []bool{builds(kept + 1), builds(2), builds(1)}, []bool{true, false, true})
}

func TestABorrowedMachineAllocatesNothing(t *testing.T) {
	f, shape := single(graph.NewParams(graph.Float32, 1), doubled), []int{1}
	memtest.NoAllocations(t, "a run", func() {
		m := must(f.Borrow(shape))
		defer m.Release()
		in, _ := m.Input(0)
		in[0]++
		if err := m.Run(t.Context()); err != nil || m.Output(0)[0] != 2*float64(in[0]) {
			t.Errorf("twice %v is %v, with the error %v", in, m.Output(0), err)
		}
	})
}

func TestOnlyTheTrainingFuncDropsOutAndUpdatesState(t *testing.T) {
	params := graph.NewParams(graph.Float64, 1)
	f := graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
		count := s.State("count", 0)
		s.Update(count, array.Add(count, 1)) // It does not ask whether it is in training.
		return G.Nodes{nn.Dropout(s, in[0], 0.5)}
	})
	x, training := sines(100), f.Training()
	first, second := called(t, training, x)[0], called(t, training, x)[0]
	if !slices.Contains(first, 0) || slices.Equal(first, second) {
		t.Errorf("two calls in training give %v and %v", first, second)
	}
	near(t, "the prediction", called(t, f, x)[0], x.Float64s())
	near(t, "the count of updates", params.Find("count").Numbers(), []float64{2})
}

func TestReusingAppliesAPartTwice(t *testing.T) {
	params := graph.NewParams(graph.Float64, 1)
	once := single(params, layer)
	twice := single(params, func(s *graph.Scope, x *G.Node) *G.Node {
		h := layer(s, x)
		return s.Reusing(func() *G.Node { return layer(s, h) })
	})
	x := sines(3, 2)
	near(t, "the output", called(t, twice, x), called(t, once, must(once.Call(t.Context(), x))...))
	near(t, "the count of tensors", len(params.Tensors()), 2)
}

func TestABadCallIsAnErrorAndHarmsNoOther(t *testing.T) {
	f := single(graph.NewParams(graph.Float32, 1), layer)
	want := called(t, f, sines(1, 2))
	for part, in := range map[string][]*tensor.Dense{
		"input 1 is nil":              {nil},
		"input 2 is nil or empty":     {sines(1, 2), tensor.New(tensor.Of(tensor.Float64), tensor.WithShape(0, 2))},
		"input 1: it holds string":    {tensorOf([]string{"a", "b"}, 1, 2)},
		"the integer 16777217":        {tensorOf([]int{1, 1<<24 + 1}, 1, 2)},
		"layer.W has the shape [2 2]": {sines(1, 3)},
		"index out of range":          {},
	} {
		_, err := f.Call(t.Context(), in...)
		refused(t, err, part)
	}
	_, err := f.Call(t.Context(), new(tensor.Dense))
	refused(t, err, "input 1 is nil or empty")
	refused(t, f.Declare([]int{0, 2}), "no elements")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Call(cancelled, sines(1, 2)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
	near(t, "a good call", called(t, f, sines(1, 2)), want)
}

func TestAFaultyBuildIsAnErrorEachTime(t *testing.T) {
	of := func(build func(s *graph.Scope, x *G.Node) *G.Node) *graph.Func {
		return single(graph.NewParams(graph.Float64, 1), build)
	}
	for want, f := range map[string]*graph.Func{
		"func_test.go":           of(func(*graph.Scope, *G.Node) *G.Node { panic("no") }),
		"none that is nil":       of(func(*graph.Scope, *G.Node) *G.Node { return nil }),
		"has no X":               of(func(s *graph.Scope, _ *G.Node) *G.Node { return s.Param("w", s.Rows()) }),
		"empty or taken":         of(func(s *graph.Scope, x *G.Node) *G.Node { return layer(s, layer(s, x)) }),
		"sizes must be positive": of(func(s *graph.Scope, _ *G.Node) *G.Node { return s.Param("w", 2, 0) }),
		"make it smaller":        of(func(s *graph.Scope, _ *G.Node) *G.Node { return s.Param("w", 1<<30, 1<<30, 1<<30) }),
		"both as a parameter and as state": of(func(s *graph.Scope, _ *G.Node) *G.Node {
			s.Param("w")
			return s.Reusing(func() *G.Node { return s.State("w", 0) })
		}),
		"writes to the value of w": of(func(s *graph.Scope, _ *G.Node) *G.Node {
			w := s.Param("w", 3)
			copy(w.Value().Data().([]float64), []float64{1, 2, 3})
			return w
		}),
		"writes to the value of v": of(func(s *graph.Scope, _ *G.Node) *G.Node {
			v := s.Param("v", 3)
			return must(v, G.Let(v, sines(3)))
		}),
		"a way to build it":  graph.Compile(graph.NewParams(graph.Float64, 1), nil),
		"Float32 or Float64": single(graph.NewParams(tensor.Int, 1), doubled),
		"and Params":         single(nil, doubled),
	} {
		t.Run(want, func(t *testing.T) {
			for range 2 {
				_, err := f.Call(t.Context(), sines(2, 2))
				refused(t, err, want)
			}
		})
	}
}

func TestManyGoroutinesMayMakeTheFirstCalls(t *testing.T) {
	f, alone := single(graph.NewParams(graph.Float64, 1), layer), single(graph.NewParams(graph.Float64, 1), layer)
	want := called(t, alone, sines(40, 3))[0]
	var callers sync.WaitGroup
	for caller := range uint64(8) {
		callers.Go(func() {
			for _, i := range rand.New(rand.NewPCG(caller, 0)).Perm(40) { // more shapes than are kept
				near(t, "the output", must(f.Call(t.Context(), sines(i+1, 3)))[0].Float64s(), want[:2*(i+1)])
			}
		})
	}
	callers.Wait()
}

func TestTheSlopesOfAFuncMatchFiniteDifferences(t *testing.T) {
	params := graph.NewParams(graph.Float64, 1)
	f := graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
		s.Param("idle", 2)
		h := array.Mul(nn.Embedding(s, "table", in[0], 4, 2), s.RandomParam("frozen", 2))
		for range 2 {
			h = s.Reusing(func() *G.Node { return nn.Tanh(nn.BatchNorm(s, "norm", layer(s, h))) })
		}
		return G.Nodes{array.Mean(array.Square(array.Sub(array.Mul(h, s.Gain("scalar")), in[1])))}
	})
	in, slopes := []*tensor.Dense{tensorOf([]int{2, 0, 2, 1, 0}, 5), sines(5, 2)}, map[string][]float64{}
	choices := map[string]graph.Wanted{"table.W": graph.Sparse, "frozen": graph.Frozen}
	succeeds(t, f.Differentiated(func(w *graph.Tensor) graph.Wanted {
		if choice, ok := choices[w.Name]; ok {
			return choice
		}
		return graph.Dense
	}).Step(t.Context(), in, func(m *graph.Machine) error {
		for _, slope := range m.Slopes() {
			sum := make([]float64, slope.Tensor.Size())
			whole, _ := slope.Gradient.([]float64)
			copy(sum, whole)
			for _, pick := range slope.Picks {
				ids, rows := pick.Numbers()
				for i, x := range rows.([]float64) {
					sum[2*int(ids.([]float64)[i/2])+i%2] += x
				}
			}
			slopes[slope.Tensor.Name] = sum
		}
		return nil
	}))
	near(t, "the tensors that have slopes", slices.Sorted(maps.Keys(slopes)), []string{"layer.W", "layer.b", "norm.b", "norm.gain", "scalar", "table.W"})
	training := f.Training()
	for name, slope := range slopes {
		w := params.Find(name).Data().([]float64)
		for i, start := range w {
			const h = 1e-6
			lossAt := func(x float64) float64 { w[i] = x; return called(t, training, in...)[0][0] }
			if want := (lossAt(start+h) - lossAt(start-h)) / (2 * h); !(math.Abs(slope[i]-want) < 1e-7) {
				t.Errorf("the slope of %s[%d] is %v, want %v", name, i, slope[i], want)
			}
			w[i] = start
		}
	}
}

func TestALossMustBeOneNumber(t *testing.T) {
	f := single(graph.NewParams(graph.Float64, 1), layer).Differentiated(func(*graph.Tensor) graph.Wanted { return graph.Dense })
	refused(t, f.Step(t.Context(), []*tensor.Dense{sines(3, 2)}, nil), "reduce it to one number")
}
