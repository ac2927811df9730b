package table_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
)

var townSchema = datasets.Schema{
	Inputs: []datasets.Column{{Name: "a"}, {Name: "town", Levels: []string{"Bern", "Oslo"}, Baseline: true}},
	Target: datasets.Column{Name: "y", Levels: []string{"0", "1"}},
}

func TestReadAs(t *testing.T) {
	for _, c := range []readCase{
		{name: "reordered", file: "Y,extra,TOWN,a\n1.0,x,ＯSLO,2\n0,z,Bern,3\n", want: "a town=Oslo y | 2 1 1 | 3 0 0"},
		{name: "unseen category", file: "a,town,y\n1,Rome,1\n2,Oslo,0\n", want: "a town=Oslo y | 2 1 0", note: `"town" has "Rome"`},
		{name: "missing target", file: "a,town,y\n1,Bern,\n2,Oslo,0\n", want: "a town=Oslo y | 2 1 0", note: "line 2"},
		{name: "unseen label", file: "a,town,y\n1,Oslo,2\n", err: `line 2, column "y": training never saw the label "2"`},
		{name: "absent columns", file: "a,towns\n1,Oslo\n", err: `lacks columns "town", "y", which the training data had; did you mean "towns"?`},
		{name: "no header", file: "1,Oslo,1\n", err: "has no header"},
		{name: "twins", file: "a,a,town,y\n1,2,Oslo,1\n", err: "both named"},
		{name: "text for a number", file: "a,town,y\nlow,Oslo,1\n", err: `"low" is not a number`},
	} {
		t.Run(c.name, func(t *testing.T) {
			set, report, err := table.ReadAs(t.Context(), strings.NewReader(c.file), townSchema, table.Format{})
			c.check(t, set, report, err)
		})
	}
}

func TestReadInputs(t *testing.T) {
	numeric := func(names ...string) (s datasets.Schema) {
		for _, name := range names {
			s.Inputs = append(s.Inputs, datasets.Column{Name: name})
		}
		s.Target.Name = "y"
		return s
	}
	for _, c := range []struct {
		readCase
		schema  datasets.Schema
		rows    int
		skipped []int
	}{
		{readCase{name: "no target", file: "town,a\nOslo,1\n", want: "a town=Oslo y | 1 1 NaN"}, townSchema, 1, nil},
		{readCase{name: "gaps", file: "a,town,y\n1,Oslo,\n,Oslo,1\n\n,,\n3,Rome,0\n4,Bern,1\n,,\n", want: "a town=Oslo y | 1 1 NaN | 4 0 1", note: "Rome"}, townSchema, 5, []int{1, 2, 3}},
		{readCase{name: "faulty target", file: "a,y\n1,soon\n", want: "a y | 1 NaN", note: "Ignored the target"}, numeric("a"), 1, nil},
		{readCase{name: "no usable row", file: "a,town\n1,Rome\n", want: "nil", note: "Rome"}, townSchema, 1, []int{0}},
		{readCase{name: "a firm named Total", file: "firm,a\nShell,1\nTotal,2\n", want: "a y | 1 NaN | 2 NaN"}, numeric("a"), 2, nil},
		{readCase{name: "no rows", file: "a,town\n", want: "nil"}, townSchema, 0, nil},
		{readCase{name: "one column", file: "a\n1,5\n\n2,5\n\n", want: "a y | 1.5 NaN | 2.5 NaN", note: "line 3"}, numeric("a"), 3, []int{1}},
		{readCase{name: "one column named with a space", file: "a b\n1\n2\n", want: "a b y | 1 NaN | 2 NaN"}, numeric("a b"), 2, nil},
		{readCase{name: "and with one row", file: "Conc (M)\n1e-7\n", want: "Conc (M) y | 1e-07 NaN"}, numeric("Conc (M)"), 1, nil},
		{readCase{name: "and under a title", file: "New doses\nConc (M)\n1\n", want: "Conc (M) y | 1 NaN", note: "Skipped 1 line"}, numeric("Conc (M)"), 1, nil},
		{readCase{name: "one column named with a comma", file: "mass, kg\n1,5\n", want: "mass, kg y | 1.5 NaN"}, numeric("mass, kg"), 1, nil},
		{readCase{name: "no header", file: "7,8\n", want: "1 2 y | 7 8 NaN", note: "no header"}, numeric("1", "2"), 1, nil},
		{readCase{name: "names that are numbers", file: "2021,2020\n7,8\n", want: "2020 2021 y | 8 7 NaN"}, numeric("2020", "2021"), 1, nil},
		{readCase{name: "one case for two", file: "x,z\n1,2\n", err: `lacks column "X"`}, numeric("X", "x"), 0, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			set, report, err := table.ReadInputs(t.Context(), strings.NewReader(c.file), c.schema, table.Format{})
			c.check(t, set, report, err)
			if report.Rows != c.rows || !cmp.Equal(report.Skipped, c.skipped, cmpopts.EquateEmpty()) {
				t.Errorf("skipped %v of %d rows, want %v of %d", report.Skipped, report.Rows, c.skipped, c.rows)
			}
		})
	}
}

// A file to predict for is read as the training file was, through the schema's JSON.
func TestSchemaRemembers(t *testing.T) {
	const (
		german  = "x;z;y\n1.250,5;0,5;1\n980,25;2;2\n"
		english = "x\tz\ty\n1,250.5\t0.5\t1\n980.25\t2\t2\n"
		garages = "g,y\nown,1\nNA,2\nown,3\nrented,4\n"
	)
	fill := table.Options{Missing: table.Fill}
	for _, c := range []struct {
		training string
		readCase
	}{
		{german, readCase{name: "thousands", file: "x,z\n1.250,2\n", want: "x z y | 1250 2 NaN", note: "as in the training file"}},
		{german, readCase{name: "decimals", file: "x;z\n1,250;2\n850;2\n", want: "x z y | 1.25 2 NaN | 850 2 NaN", note: "as in the training file"}},
		{english, readCase{name: "other thousands", file: "x\tz\n1,250\t2\n", want: "x z y | 1250 2 NaN", note: "as in the training file"}},
		{english, readCase{name: "other decimals", file: "x,z\n1.250,2\n", want: "x z y | 1.25 2 NaN"}},
		{german, readCase{name: "the column knows better", file: "x,z\n1.250,2\n3.5,2\n", want: "x z y | 1.25 2 NaN | 3.5 2 NaN"}},
		{german, readCase{name: "the file knows better", file: "x,z\n1.250,2.5\n", want: "x z y | 1.25 2.5 NaN", note: "as in other columns"}},
		{"x;y\n850;0,5\n", readCase{name: "a column of whole numbers", file: "x\n1.250\n", want: "x y | 1250 NaN", note: "as in the training file"}},
		{"x;y\n1.250;1\n", readCase{name: "a given mark", options: format(table.Format{Decimal: ','}), file: "x\n2.000\n", want: "x y | 2000 NaN", note: "as in the training file"}},

		{"x,y\n12%,1\n", readCase{name: "a percentage without its sign", file: "x\n12\n", err: "held percentages"}},
		{"x,y\n12%,1\n", readCase{name: "a percentage as a fraction", file: "x\n0.12\n", want: "x y | 0.12 NaN"}},
		{"x,y\n$12,1\n", readCase{name: "another currency", file: "x\n€12\n", err: "is not in $"}},
		{"x,y\n(12),1\n-,2\n", readCase{name: "a dash for zero", file: "x\n-\n", want: "x y | 0 NaN"}},

		{garages, readCase{name: "NA", file: "g,z\nNA,1\n", want: "g=own g=rented g=NA y | 0 0 1 NaN"}},
		{garages, readCase{name: "NA saved as a blank", file: "g,z\n,1\n", want: "g=own g=rented g=NA y | 0 0 1 NaN"}},
		{"g,y\nown,1\nown,2\nrented,3\n", readCase{name: "no blank in training", file: "g,z\nNA,1\n", want: "nil", note: "a missing value"}},
		{"x,y\n1,1\n-9,2\n", readCase{name: "codes", options: format(table.Format{NA: []string{"-9", "n.d."}}), file: "x\n-9.0\nn.d.\n2\n", want: "x y | 2 NaN", note: "2 of 3 rows"}},
		{"x,y\n1,1\n,2\n4,3\n", readCase{name: "the training median", options: fill, file: "x\n100\nNA\n", want: "x x=missing y | 100 0 NaN | 2.5 1 NaN", note: "Filled"}},
		{"x,y\n1,1\n4,3\n", readCase{name: "no gap in training", options: fill, file: "x\nNA\n", want: "x y | 2.5 NaN", note: "Filled"}},
		{garages, readCase{name: "an unseen level, filled", options: fill, file: "g\nshared\n", want: "g=own g=rented g=NA y | 1 0 0 NaN", note: "never saw"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			trained, _, err := table.Read(t.Context(), strings.NewReader(c.training), c.options)
			if err != nil {
				t.Fatal(err)
			}
			var schema datasets.Schema
			saved, _ := json.Marshal(trained.Schema)
			if err := errors.Join(json.Unmarshal(saved, &schema), schema.Check()); err != nil {
				t.Fatal(err)
			}
			set, report, err := table.ReadInputs(t.Context(), strings.NewReader(c.file), schema, table.Format{})
			c.check(t, set, report, err)
			checkScan(t, c.file, schema, table.ScanOptions{})
		})
	}
}

// A schema that remembers nothing, as in a model file of format 1, guesses nothing.
func TestSchemaThatRemembersNothing(t *testing.T) {
	schema := datasets.Schema{
		Inputs: []datasets.Column{{Name: "a"}, {Name: "g", Levels: []string{"(blank)", "Null", "x"}}},
		Target: datasets.Column{Name: "y"},
	}
	const file = "a,g\n1.250,x\n2,\n3,NA\n4,NULL\n-,x\n5,(blank)\n"
	set, report, err := table.ReadInputs(t.Context(), strings.NewReader(file), schema, table.Format{})
	readCase{want: "a g=(blank) g=Null g=x y | 1.25 0 0 1 NaN | 5 1 0 0 NaN", note: "lines 3, 4, 5, 6."}.check(t, set, report, err)
}
