package formula

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// A given may have a value, which is a formula in the sizes, in the earlier such givens, and in random draws.

// addGivens gives the scope the variables that have values. The loss sees only their numbers, and not how they were made.
func (s *scope) addGivens(variables []variable, seed uint64) {
	fixed := &scope{s.builder, map[string]binding{}}
	for _, size := range []string{"N", "d", "K"} {
		if b := s.names[size]; b.expr != nil && b.known {
			fixed.names[size] = b
		}
	}
	for _, v := range variables {
		if v.value == nil {
			continue
		}
		if _, err := resolve(v.value, fixed.known()); err != nil {
			panic(err)
		}
		s.random = basic.RandomFor(v.name, seed)
		_, last := fixed.interpret(v.value)
		s.random = nil
		value := s.array(last)
		numbers := s.values(value)
		given := asBoolean(s.constant(v.name, value.shape, func(i int) float64 { return numbers[i] }), value.boolean)
		s.set(v.name, given)
		fixed.set(v.name, given)
	}
}

// draws are NumPy's functions of random numbers. Only a given's value may call them.
var draws = map[string]function{
	"randn": {signature: "*size=None", define: drawing(func(r *rand.Rand, _ []float64) float64 { return r.NormFloat64() })},
	"rand":  {signature: "*size=None", define: drawing(func(r *rand.Rand, _ []float64) float64 { return r.Float64() })},
	"normal": {signature: "loc=0, scale=1, size=None", define: drawing(func(r *rand.Rand, x []float64) float64 {
		return x[0] + x[1]*r.NormFloat64()
	})},
	"uniform": {signature: "low=0, high=1, size=None", define: drawing(uniform)},
	"randint": {signature: "low, high=None, size=None", define: randomIntegers},
}

func uniform(r *rand.Rand, bounds []float64) float64 {
	return bounds[0] + (bounds[1]-bounds[0])*r.Float64()
}

func randomIntegers(b *builder, args ...*expr) *expr {
	if args[1].isNone() {
		args = []*expr{b.number(0), args[0], args[2]}
	}
	if b.integer(args[0], "a bound") >= b.integer(args[1], "a bound") {
		panic(b.at.Errorf("there is no whole number in this range: raise its upper bound"))
	}
	return drawing(func(r *rand.Rand, bounds []float64) float64 { return math.Floor(uniform(r, bounds)) })(b, args...)
}

// drawing defines a function whose last argument is a shape, and whose others are the numbers that each draw takes.
func drawing(draw func(r *rand.Rand, settings []float64) float64) definition {
	return func(b *builder, args ...*expr) *expr {
		settings := each(args[:len(args)-1], func(x *expr) float64 { return b.scalar(x, "this") })
		var s shape
		if sizes := args[len(args)-1]; !sizes.isNone() {
			s = ones(b, sizes).shape
		}
		seed := b.random.Uint64() // the numbers may be asked for more than once
		e := b.input("draw"+strconv.FormatUint(seed, 10), s, func() []float64 {
			random, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, int(s.count()))
			for i := range values {
				values[i] = draw(random, settings)
			}
			return values
		})
		e.known = true
		return e
	}
}

// draw calls one of the draws. Unlike other calls, two that are equal give different values.
func (in *interpreter) draw(n *syntax.Node, arguments []argument) *expr {
	if in.random == nil {
		panic(n.Errorf("a formula must give the same result each time: draw the numbers in a given, as in noise = %s", n.Quote()))
	}
	f := draws[n.Op]
	args := in.withDefaults(f.parameters(), in.bind(n.Op, f, arguments))
	return f.define(in.builder, args...)
}
