package table_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph/basic"
)

func TestMissingValues(t *testing.T) {
	type o = table.Options
	const sparse = "pool,x,y\n,1,2\n9,3,4\n,5,6\n"
	na := func(codes ...string) o { return format(table.Format{NA: codes}) }
	runCases(t, []readCase{
		{name: "North America", file: "r,y\nEU,1\nNA,2\nUK,3\nEU,4\n,5\n", options: o{Intercept: true}, want: "r=UK r=(blank) r=NA y | 0 0 0 1 | 0 0 1 2 | 1 0 0 3 | 0 0 0 4 | 0 1 0 5", note: `is "EU"`},
		{name: "a tick box", file: "b,y\nx,1\n,2\n,3\n", options: o{Intercept: true}, want: "b=x y | 1 1 | 0 2 | 0 3", note: `is "(blank)"`},
		{name: "a box ticked with 1", file: "b,y\n1,1\n,2\n1,3\n", options: o{Intercept: true}, want: "b=1 y | 1 1 | 0 2 | 1 3", note: `is "(blank)"`},
		{name: "rare comments", file: "c,x,y\nlate,1,2\n,3,4\nsoon,5,6\n", want: "x y | 1 2 | 3 4 | 5 6", note: "free text"},
		{name: "numbers as a category", file: "z,y\n7,1\n,2\n9,3\n", options: o{Categorical: []string{"z"}}, want: "z=7 z=9 z=(blank) y | 1 0 0 1 | 0 0 1 2 | 0 1 0 3"},
		{name: "a blank label is no class", file: "x,y\n1,a\n2,NA\n3,b\n4,a\n", options: o{Labels: true}, want: "x y | 1 0 | 3 1 | 4 0", note: "1 of 4 rows"},

		{name: "mostly missing", file: sparse, want: "x y | 1 2 | 3 4 | 5 6", note: `column "pool": mostly missing`},
		{name: "mostly missing, but asked for", file: sparse, options: o{Features: []string{"pool", "x"}}, want: "pool x y | 9 3 4", note: `"pool" (2 rows): use Options.Missing = Fill`},
		{name: "mostly missing, and all there is", file: sparse, options: o{Drop: []string{"x"}}, want: "pool y | 9 4", note: "2 of 3 rows"},
		{name: "missing only where the target is", file: "a,x,y\n,1,\n9,3,4\n,5,\n", want: "a x y | 9 3 4", note: "2 of 3 rows"},
		{name: "filled", file: sparse + "2,7,8\n100,9,\n3,0,1\n", options: o{Missing: table.Fill},
			want: "pool pool=missing x y | 3 1 1 2 | 9 0 3 4 | 3 1 5 6 | 2 0 7 8 | 3 0 0 1", note: `Filled the gaps in "pool" (2 rows)`},

		{name: "codes", file: "x,z,y\nn.d.,n.d.,1\n1,2,3\n-200.0,4,5\n6,7,-2e2\n8,9,10\n", options: na("-200", " n.d.", ""), want: "x z y | 1 2 3 | 8 9 10", note: "3 of 5 rows"},
		{name: "a code with a decimal comma", file: "x;y\n0,5;1\n-200,0;2\n2;3\n", options: na("-200"), want: "x y | 0.5 1 | 2 3", note: "line 3"},
		{name: "a code among percentages", file: "x,y\n5%,1\n-99,2\n7%,3\n", options: na("-99"), want: "x y | 0.05 1 | 0.07 3", note: "line 3"},
		{name: "a code among words", file: "t,y\na,1\n-9,2\na,3\nnil,4\n", options: na("-9", "nil"), want: "t=(blank) t=a y | 0 1 1 | 1 0 2 | 0 1 3 | 1 0 4"},

		{name: "zero in accounts", file: "x,y\n\" $-   \",1\n\" $(7.50)\",2\n", want: "x y | 0 1 | -7.5 2"},
		{name: "zero in accounts, in euros", file: "x;y\n - € ;1\n7,50 €;2\n", want: "x y | 0 1 | 7.5 2"},
		{name: "a dash among brackets", file: "x,y\n-,1\n(7.50),2\n", want: "x y | 0 1 | -7.5 2", note: "as 0"},
		{name: "a declared dash", file: "x,y\n-,1\n(7.50),2\n", options: na("-"), want: "x y | -7.5 2", note: "line 2"},
		{name: "a dash beside a zero", file: "x,y\n-,1\n(7.50),2\n0,3\n", want: "x y | -7.5 2 | 0 3", note: "line 2"},
		{name: "a dash that could be either", file: "x,y\n-,1\n7.50,2\n", want: "x y | 7.5 2", note: "could mean zero"},
	})
}

// No row is complete: some columns have NA for "none", and one is mostly empty.
func TestHousePrices(t *testing.T) {
	const rows, groups = 400, 26
	rng := rand.New(rand.NewPCG(5, 5))
	file := []byte("Id,Pool")
	for j := range groups {
		file = fmt.Appendf(file, ",Area%d,Quality%d,Garage%d", j, j, j)
	}
	file = append(file, ",SalePrice\n"...)
	for i := range rows {
		file = fmt.Appendf(file, "%d,%s", i+1, []string{"NA", "12"}[basic.OneIf(i%50 == 0)])
		for j := range groups {
			area := []string{strconv.Itoa(rng.IntN(900)), "NA"}[basic.OneIf(i == 7*j)]
			garage := []string{"Attchd", "Detchd", "NA"}[(i+j)%3]
			file = fmt.Appendf(file, ",%s,%s,%s", area, []string{"Gd", "TA"}[rng.IntN(2)], garage)
		}
		file = fmt.Appendf(file, ",%d\n", rng.IntN(1e6))
	}
	for missing, want := range map[table.Missing][2]int{table.DropRows: {rows - groups, 4 * groups}, table.Fill: {rows, 5*groups + 2}} {
		set, _, err := table.Read(t.Context(), bytes.NewReader(file), table.Options{Intercept: true, Missing: missing})
		if err != nil {
			t.Fatal(err)
		}
		if got := [2]int{set.Rows(), set.Cols()}; got != want {
			t.Errorf("with policy %d the set is %v, want %v", missing, got, want)
		}
	}
}
