package gradcheck_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
)

// numbers has targets that are no classes.
var numbers = func() graph.Data {
	d := sample(50, 1, 1, 1, 1)
	d.Classes = nil
	return d
}()

// tellsApart checks that, on several seeds, one gradient passes and another fails.
func tellsApart(t *testing.T, m graph.Model, right, wrong string) {
	t.Helper()
	for seed := range uint64(4) {
		d := numbers
		d.Seed = seed
		if r := check(t, m, d, gradcheck.Settings{Hand: right, Seed: seed}); !r.OK {
			t.Errorf("a false alarm:\n%v", r)
		}
		if r := check(t, m, d, gradcheck.Settings{Hand: wrong, Seed: seed}); r.OK {
			t.Errorf("%s passes", wrong)
		}
	}
}

func TestLabelsThatTheDataLacksAreSupplied(t *testing.T) {
	m := typed(t, "p = sigmoid(X@w); -mean(where(y == 1, log(p), log(1-p)))")
	tellsApart(t, m, "X.T@(p-y)/N", "X.T@p/N")
}

func TestAHessianThatIsRightForOtherLabels(t *testing.T) {
	m := typed(t, "mean(log(1 + exp(-y*(X@w))))")
	r := check(t, m, numbers, gradcheck.Settings{Hessian: "p = sigmoid(X@w); X.T@diag(p*(1-p))@X/N"})
	if r.OK || !strings.Contains(r.Diagnosis+strings.Join(r.Notes, " "), "right for labels of ±1") {
		t.Errorf("\n%v", r)
	}
}

func TestNoVerdictDependsOnTheNameOfAGiven(t *testing.T) {
	for _, name := range []string{"delta", "k", "c", "width"} {
		named := strings.NewReplacer("$", name).Replace
		m := typed(t, named("r = X@w-y; mean(where(abs(r) <= $, r**2/2, $*(abs(r) - $/2)))"), formula.Given(name))
		tellsApart(t, m, named("X.T@where(abs(r) <= $, r, $*sign(r))/N"), named("X.T@where(abs(r) <= $, 7*r, $*sign(r))/N"))
		tellsApart(t, typed(t, named("$**2 * sum(w)"), formula.Given(name)), named("$**2 * ones(d)"), named("$ * abs($) * ones(d)"))
	}
}

func TestWhatIsReturnedIsChecked(t *testing.T) {
	m := typed(t, "sum(a*b)", formula.Param("a:3"), formula.Param("b:3"))
	tellsApart(t, m, "da = b; db = a; return da, db", "da = b; db = a; return -da, 5*db")
	tellsApart(t, m, "da = b; db = a; return db, da", "da = b; db = a; return -db")
	tellsApart(t, m, "return b, a", "return a, b")
	tellsApart(t, m, "return b, a", "return b, a + 1e-30 * b**9")
	withStep := typed(t, "db = 2*b; a + b*db/2", formula.Param("a"), formula.Param("b"))
	tellsApart(t, withStep, "da = 1; return da, db", "da = 2; return da, db")
}

func TestSlipsInWhatIsReturned(t *testing.T) {
	m := typed(t, "sum(tanh(a)*b) + b@b", formula.Param("a:3"), formula.Param("b:3"))
	const steps = "h = tanh(a); da = b * (1 - h**2); db = h + 2*b; "
	for _, c := range []struct{ hand, fix string }{
		{steps + "return ^-da, ^5*db", steps + "return da, db"},
		{steps + "return (^5*db, da)", steps + "return (db, da)"},
		{"h = tanh(a); return b * (1 - h**2), h + ^3*b", "h = tanh(a); return b * (1 - h**2), h + 2*b"},
		{"h = tanh(a); return b * (1 - h**2), h^", "h = tanh(a); return b * (1 - h**2), h + 2 * b"},
		{"h = tanh(a); return ^b, h + 2*b", "h = tanh(a); return b * (1 - h**2), h + 2*b"},
		{"return b * (1 - tanh(a)**2), ^sum(a)^", "return b * (1 - tanh(a)**2), tanh(a) + 2 * b"},
	} {
		hand, slips := unmarked(c.hand)
		if r := check(t, m, numbers, gradcheck.Settings{Hand: hand}); r.Fix != c.fix || !slices.Equal(slices.Sorted(slices.Values(r.Slips)), slips) {
			t.Errorf("want %q and carets at %v:\n%v", c.fix, slips, r)
		}
	}
}

func TestArithmeticThatNoPointReachesDoesNotPass(t *testing.T) {
	m := typed(t, "sum(where(tanh(w) > 2, w**2, w))")
	r := check(t, m, numbers, gradcheck.Settings{Hand: "where(tanh(w) > 2, 7 * w, 1)"})
	if r.OK || !strings.Contains(r.Diagnosis, "No point reached the branch where tanh(w) > 2") {
		t.Errorf("\n%v", r)
	}
	option := typed(t, "sum(where(mode > 1, w**2, w))", formula.Given("mode = 0"))
	tellsApart(t, option, "where(mode > 1, 2 * w, 1)", "where(mode > 1, 2 * w, 2)")
}

func TestAPenaltyThatOnlyTheGradientHas(t *testing.T) {
	r := check(t, typed(t, mse), numbers, gradcheck.Settings{Hand: "dw = " + right + "; dw += 0.2*w"})
	if r.Fix != "dw = "+right || !strings.Contains(r.Diagnosis, "it is the loss that lacks it") {
		t.Errorf("\n%v", r)
	}
}

func TestTheRemarkOnAPenaltyComesOnce(t *testing.T) {
	m := typed(t, "r = X@w + b - y; mean(r**2)", formula.Param("w:d"), formula.Param("b"))
	r := check(t, m, numbers, gradcheck.Settings{Hand: "dw = 2/N * X.T@r + 0.2*w; db = 2*mean(r) + 0.2*b"})
	if len(r.Slips) != 2 || strings.Count(r.Diagnosis, "meant as a penalty") != 1 {
		t.Errorf("\n%v", r)
	}
	r = check(t, typed(t, mse), numbers, gradcheck.Settings{Hand: right + " + 4*w**3", Hessian: "2/N * X.T@X + diag(12*w**2)"})
	if r.Hessian.Fix == "" || strings.Count(r.Diagnosis+r.Hessian.Diagnosis, "meant as a penalty") != 1 {
		t.Errorf("\n%v", r)
	}
}

func TestABiasBeforeBatchNormHasNoGradient(t *testing.T) {
	const (
		loss = "z = X@W + b; mu = mean(z, axis=0); s = sqrt(mean((z-mu)**2, axis=0) + 1e-5); h = (z-mu)/s; sum(h*T)"
		hand = "dz = (T - mean(T, axis=0) - h*mean(T*h, axis=0))/s; dW = X.T@dz; db = "
	)
	m := typed(t, loss, formula.Param("W:d,3"), formula.Param("b:3"), formula.Given("T:N,3"))
	tellsApart(t, m, hand+"sum(dz, axis=0)", hand+"sum(T, axis=0)")
	if r := check(t, m, numbers, gradcheck.Settings{Hand: hand + "sum(dz, axis=0)"}); r.Notes != nil {
		t.Errorf("\n%v", r)
	}
}
