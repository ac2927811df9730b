package gradcheck_test

import (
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
