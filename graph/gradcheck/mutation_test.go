package gradcheck_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
)

var mutants = flag.Int("mutants", 60, "how many random losses to mutate")

// A rule is a function of u with its derivative, as a student would write them.
type rule struct{ value, slope string }

var (
	links = []rule{
		{"u", ""}, {"u", ""}, {"tanh(u)", "(1 - tanh(u)**2)"}, {"sigmoid(u)", "sigmoid(u) * (1 - sigmoid(u))"},
		{"maximum(u, 0)", "(u > 0)"}, {"softplus(u)", "sigmoid(u)"}, {"sin(u)", "cos(u)"},
		{"where(u > 0, u, 0.1 * u)", "where(u > 0, 1, 0.1)"}, {"clip(u, -8, 8)", "(abs(u) < 8)"},
	}
	costs = []rule{
		{"u**2", "2 * u"}, {"0.5 * u**2", "u"}, {"abs(u)", "sign(u)"}, {"u**4", "4 * u**3"},
		{"log(1 + u**2)", "2 * u / (1 + u**2)"}, {"sqrt(1 + u**2)", "u / sqrt(1 + u**2)"},
		{"where(abs(u) < 2, 0.5 * u**2, 2 * abs(u) - 2)", "clip(u, -2, 2)"},
		{"maximum(0.9 * u, -0.1 * u)", "where(u > 0, 0.9, -0.1)"}, {"maximum(0, abs(u) - 0.5)", "sign(u) * (abs(u) > 0.5)"},
	}
	penalties = []rule{
		{"sum(u**2)", "2 * u"}, {"sum(abs(u))", "sign(u)"}, {"norm(u)", "u / norm(u)"},
		{"sum(log(1 + u**2))", "2 * u / (1 + u**2)"}, {"sum(maximum(0, u - 5)**2)", "2 * maximum(0, u - 5)"},
	}
	variable = regexp.MustCompile(`\bu\b`)
)

func (r rule) of(name string) rule {
	return rule{variable.ReplaceAllString(r.value, name), variable.ReplaceAllString(r.slope, name)}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func times(factors ...string) string {
	return strings.TrimSuffix(strings.Join(factors, " * "), " * ")
}

// randomExercise returns a regression or a network, with its gradient by the chain rule.
func randomExercise(random *rand.Rand) (e exercise) {
	link, cost := pick(random, links...).of("z"), pick(random, costs...).of("r")
	reduction := pick(random, rule{"mean", " / N"}, rule{"sum", ""})
	penalty, strength := pick(random, penalties...), pick(random, "0.5", "0.1", "0.01", "0.0001", "1e-07")
	total := reduction.value + "(" + cost.value + ")"
	if random.IntN(3) == 0 {
		penalty = penalty.of("W")
		e.Param = []string{"W:d,3", "b:3", "v:3"}
		e.Loss = fmt.Sprintf("z = X @ W + b; h = %s; r = h @ v - y; %s + %s * %s", link.value, total, strength, penalty.value)
		e.Hand = fmt.Sprintf("dr = %s%s; dv = h.T @ dr; dz = %s; db = sum(dz, axis=0); dW = X.T @ dz + %s * %s",
			cost.slope, reduction.slope, times("outer(dr, v)", link.slope), strength, penalty.slope)
		return e
	}
	e.Hand = fmt.Sprintf("X.T @ (%s)%s", times(cost.slope, link.slope), reduction.slope)
	if random.IntN(4) == 0 {
		total, e.Hand = "log(1 + "+total+")", e.Hand+" / (1 + "+total+")"
	}
	if random.IntN(4) > 0 {
		penalty = penalty.of("w")
		total, e.Hand = total+" + "+times(strength, penalty.value), e.Hand+" + "+times(strength, penalty.slope)
	}
	e.Loss = fmt.Sprintf("z = X @ w; r = %s - y; %s", link.value, total)
	return e
}

// slips are patterns, each with what may be written in its place.
var slips = [][]string{
	{` \+ `, " - "}, {` - `, " + "}, {` \* `, " / ", " + "}, {` / `, " * "}, {` @ `, " * "}, {`\.T`, ""},
	{` > `, " < "}, {` < `, " > "}, {`sum`, "mean"}, {`mean`, "sum"}, {`axis=0`, "axis=1"}, {`maximum`, "minimum"},
	{`cos`, "sin", "-cos"}, {`sigmoid|tanh`, "exp", "sin"}, {`sign|abs|sqrt`, ""}, {`\*\*\d`, "", "**5"},
	{`\b\d+\.\d+|1e-07|\b\d\b`, "2", "3", "0.25", "1.1", "10"}, {` / N`, "", " / d", " / (2 * N)"},
	{`\br\b`, "y", "z", "-r"}, {`\bz\b`, "r"}, {`\d \* `, ""}, {`X\.T`, "-X.T", "2 * X.T"},
	{` [*/] \w*\((?:[^()]|\([^()]*\))*\)`, ""}, {` \+ [\d.e-]+ \* [^;]*$`, ""},
}

func mutate(random *rand.Rand, text string) string {
	for {
		slip := pick(random, slips...)
		if places := regexp.MustCompile(slip[0]).FindAllStringIndex(text, -1); places != nil {
			place := pick(random, places...)
			return text[:place[0]] + pick(random, slip[1:]...) + text[place[1]:]
		}
	}
}

// differ is the reference: it reports whether two formulas plainly differ
// anywhere among many points, on the data or on some whose units hide nothing.
func differ(t *testing.T, m graph.Model, d graph.Data, a, b string) bool {
	random := rand.New(rand.NewPCG(0, 0))
	for _, d := range []graph.Data{d, sample(40, 1, 1, 1, 1), sample(40, 1, 1e-9, 1e-9, 1e-9)} {
		g := build(t, m, d)
		evaluator, err := formula.NewEvaluator(g)
		if err != nil {
			t.Fatal(err)
		}
		first, second := compile(evaluator, g, a), compile(evaluator, g, b)
		for radius := 1e-3; radius < 1e3; radius *= 1.5 {
			w := g.Scales()
			for i := range w {
				w[i] *= radius * random.NormFloat64()
			}
			x, y := valuesAt(first, w), valuesAt(second, w)
			if len(x) != len(y) {
				return true
			}
			for i := range x {
				if basic.Finite(x[i]) && math.Abs(x[i]-y[i]) > 1e-4*math.Abs(x[i])+1e-10 {
					return true
				}
			}
		}
	}
	return false
}

// compile returns each parameter's gradient, or nil if the shapes do not fit.
func compile(evaluator *formula.Evaluator, g *graph.Graph, text string) (gradients []formula.Array) {
	program, err := evaluator.Compile(text)
	if err != nil {
		return nil
	}
	for _, p := range g.Layout {
		x, ok := program.Defined("d" + p.Name)
		if !ok {
			x = program.Last()
		}
		gradients = append(gradients, x)
	}
	return gradients
}

func valuesAt(arrays []formula.Array, w []float64) (values []float64) {
	for _, x := range arrays {
		numbers, _ := x.At(w)
		values = append(values, numbers...)
	}
	return values
}

func TestMutants(t *testing.T) {
	different, fixed := 0, 0
	for seed := range uint64(*mutants) {
		random := rand.New(rand.NewPCG(seed, 15))
		unit := func() float64 { return pick(random, 1, math.Pow(10, 16*random.Float64()-8)) }
		e, d := randomExercise(random), sample(20+random.IntN(200), unit(), unit(), unit(), unit())
		m, mutant := e.model(t), mutate(random, e.Hand)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if r := check(t, m, d, gradcheck.Settings{Hand: e.Hand, Seed: seed}); !r.OK {
				t.Fatalf("a false alarm for %s:\n%v", e.Loss, r)
			}
			r, err := gradcheck.Check(t.Context(), m, d, gradcheck.Settings{Hand: mutant, Seed: seed})
			if errors.As(err, new(*formula.Error)) || !differ(t, m, d, e.Hand, mutant) {
				return // the language refuses it, or it is right
			}
			if err != nil {
				t.Fatal(err)
			}
			different++
			switch {
			case r.OK:
				t.Errorf("%s passes for %s, where %s is right\n%v", mutant, e.Loss, e.Hand, r)
			case r.Fix == "":
				t.Logf("no fix of %s\nfor %s\n%s", mutant, e.Hand, r.Diagnosis)
			case differ(t, m, d, e.Hand, r.Fix):
				t.Errorf("%s became %s, where %s is right", mutant, r.Fix, e.Hand)
			default:
				if again := check(t, m, d, gradcheck.Settings{Hand: r.Fix, Seed: seed + 1}); !again.OK {
					t.Fatalf("the fix of %s for %s:\n%v", mutant, e.Loss, again)
				}
				fixed++
			}
		})
	}
	t.Logf("%d of the %d mutants that differ got a fix", fixed, different)
	if 10*fixed < 9*different {
		t.Error("that is less than nine in ten")
	}
}
