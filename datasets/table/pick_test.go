package table_test

import (
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
)

func picking(o table.Options, target string, inputs ...string) table.Options {
	o.Pick = func([]string) (string, []string, error) { return target, inputs, nil }
	return o
}

func TestPick(t *testing.T) {
	type options = table.Options
	const mixed = "id,g,a,y\n1,u,5,7\n2,v,6,8\n3,u,4,9\n"
	runCases(t, []readCase{
		{name: "no inputs", file: plain, options: picking(options{}, "a"), want: "a |  1.5 |  -4"},
		{name: "one column", file: "y\n1\n2\n", options: picking(options{}, ""), want: "y |  1 |  2"},
		{name: "one column and the rest", file: "y\n1\n2\n", options: picking(options{Rest: true}, ""), want: "y |  1 |  2"},
		{name: "only weights", file: "y,w\n1,3\n2,4\n", options: picking(options{Weights: "w"}, ""), want: "y |  1 |  2"},
		{name: "labels", file: "y\nno\nyes\nno\n", options: picking(options{Labels: true}, ""), want: "y |  0 |  1 |  0"},
		{name: "default target", file: plain, options: picking(options{}, "", "y"), want: "y b | 3 2 | 6 5000"},
		{name: "given target", file: plain, options: picking(options{Target: "a"}, "", "y"), want: "y a | 3 1.5 | 6 -4"},
		{name: "no target left", file: plain, options: picking(options{}, "", "a", "b", "y"), err: "cannot also be an input"},
		{name: "rest", file: mixed, options: picking(options{Rest: true}, "", "a"), want: "g=u g=v a y | 1 0 5 7 | 0 1 6 8 | 1 0 4 9", note: `"id"`},
		{name: "rest less some", file: mixed, options: picking(options{Rest: true, Drop: []string{"g"}}, "", "id"), want: "id a y | 1 5 7 | 2 6 8 | 3 4 9"},
		{name: "rest by name", file: mixed, options: picking(options{Rest: true, Features: []string{"a"}}, "", "id"), want: "a id y | 5 1 7 | 6 2 8 | 4 3 9"},
		{name: "useless rest", file: "id,y\n1,7\n2,8\n", options: picking(options{Rest: true}, ""), want: "y |  7 |  8", note: `"id"`},
		{name: "sparse pick", file: "a,b,y\n1,2,3\n,4,5\n,6,7\n", options: picking(options{Rest: true}, "", "a"), want: "a b y | 1 2 3", note: "2 of 3"},
		{name: "text", file: mixed, options: picking(options{Rest: true}, "", "g"), err: "must hold numbers"},
	})
}

func TestRepeatedNamesArePickedByPosition(t *testing.T) {
	const file, want = "t,v,t,v\n1,2,3,4\n5,6,7,8\n", "3 4 | 3 4 | 7 8"
	set, report, err := table.Read(t.Context(), strings.NewReader(file), picking(table.Options{}, "4", "3"))
	readCase{want: want}.check(t, set, report, err)
	again, report, err := table.ReadAs(t.Context(), strings.NewReader(file), set.Schema, table.Format{})
	readCase{want: want}.check(t, again, report, err)
	again, report, err = table.ReadAs(t.Context(), strings.NewReader("a,b,c,d\n1,2,3,4\n"), set.Schema, table.Format{})
	readCase{err: "lacks columns"}.check(t, again, report, err)
}

func TestSchemaWithoutInputs(t *testing.T) {
	schema := datasets.Schema{Target: datasets.Column{Name: "y"}}
	set, report, err := table.ReadAs(t.Context(), strings.NewReader(plain), schema, table.Format{})
	readCase{want: "y |  3 |  6"}.check(t, set, report, err)
	for _, file := range []string{plain, "y\n1\n2\n", "a,b\n1,2\n3,4\n"} {
		if got := checkScan(t, file, schema, table.ScanOptions{}); len(got.y) != 2 {
			t.Errorf("%q: scanned %d rows, want 2", file, len(got.y))
		}
	}
}
