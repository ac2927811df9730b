package gradcheck_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/descent/descent/graph/gradcheck"
)

func TestAReportPrintsItsNotes(t *testing.T) {
	m := typed(t, "sum(where(y == 1, 1, 2) * (X@w)**2)")
	const weighted = "X.T @ diag(where(y == 1, 1, 2)) @ X"
	for _, s := range []gradcheck.Settings{
		{Hand: "2 * " + weighted + " @ w"},
		{Hand: weighted + " @ w"},
		{Hessian: "2 * " + weighted},
		{Hessian: weighted},
		{Hand: "2 * " + weighted + " @ w", Hessian: weighted},
	} {
		r := check(t, m, numbers, s)
		unfolded := strings.Join(strings.Fields(r.String()), " ")
		if r.Notes == nil || strings.Count(unfolded, strings.Join(r.Notes, " ")) != 1 {
			t.Errorf("want %q once:\n%v", r.Notes, r)
		}
	}
}

func TestAReportLeadsWithItsVerdict(t *testing.T) {
	for _, c := range []struct{ hand, hessian, want string }{
		{right, "", `^OK\. .*worst first`},
		{"-" + right, "", `^FAIL\. .*\^\nThis passes:.*worst first`},
		{right, "X.T @ X", `^FAIL\. The hand Hessian .*\nOK\. .*worst first.*worst first`},
	} {
		r := check(t, typed(t, mse), plain, gradcheck.Settings{Hand: c.hand, Hessian: c.hessian})
		if !regexp.MustCompile("(?s)"+c.want).MatchString(r.String()) || r.Rule == "" || strings.Contains(r.String(), "Two slopes agree") {
			t.Errorf("want %s, and no rule:\n%v", c.want, r)
		}
	}
}
