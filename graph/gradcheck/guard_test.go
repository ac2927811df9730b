package gradcheck_test

import (
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
)

func TestATextbookGradientMayLeaveOutAGuard(t *testing.T) {
	const textbook = "20 * X.T @ (P - Y) / N"
	for _, guarded := range []string{
		"log(P + 1e-15)", "log(1e-12 + P)", "log(P + 1e-7)", "log(P + eps)", "log(clip(P, 1e-15, 1))",
		"log(P.clip(eps, 1 - eps))", "log(clip(P, eps, None))", "log(maximum(1e-12, P))",
	} {
		m := typed(t, "eps = 1e-9; P = softmax(20 * X @ W, axis=1); -sum(Y * "+guarded+") / N", formula.Param("W:d,K"))
		d := sample(50, 0, 1, 1)
		r := check(t, m, d, gradcheck.Settings{Hand: textbook})
		if !r.OK || !strings.Contains(strings.Join(r.Notes, " "), "without the guard in") {
			t.Errorf("%s:\n%v", guarded, r)
		}
		if r := check(t, m, d, gradcheck.Settings{Hand: "20 * X.T @ (Y - P) / N"}); r.OK || r.Fix != textbook {
			t.Errorf("%s:\n%v", guarded, r)
		}
	}
}

func TestWhatIsNoGuard(t *testing.T) {
	for _, c := range []struct{ loss, hand, at string }{
		{"sum(maximum(w, 1e-9))", "ones(d)", ""},
		{"sum(log(maximum(w, 1e-9)))", "1 / w", ""},
		{"sum(clip(w**2 / 1e4, 1e-15, 1))", "2 * w / 1e4", ""},
		{"sum(log(clip(sigmoid(w), 1e-15, 0.9999)))", "1 - sigmoid(w)", ""},
		{"sum(log(sigmoid(w) + 1e-4))", "1 - sigmoid(w)", ""},
		{"sum(log(1e-9 * w**2 + 1e-9))", "2 / w", ""},
		{"sum(log(1 + w**2 + 1e-9 * w**4))", "2 * w / (1 + w**2)", ""},
		{"sum(log(sigmoid(w) + 1e-15))", "1 - sigmoid(w)", "w = -40"},
		{"sum(log(sigmoid(w) + 1e-15) + relu(w - 50))", "1 - sigmoid(w)", ""},
	} {
		if r := check(t, typed(t, c.loss), plain, gradcheck.Settings{Hand: c.hand, At: c.at}); r.OK {
			t.Errorf("%s passes for %s:\n%v", c.hand, c.loss, r)
		}
	}
}

func TestHuberOfAnyDeviation(t *testing.T) {
	d := plain
	d.Deviation = 0.3
	if r := check(t, graph.Huber(0), d, gradcheck.Settings{}); !r.OK {
		t.Errorf("\n%v", r)
	}
}
