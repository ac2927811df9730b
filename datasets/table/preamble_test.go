package table_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/datasets/table"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestProseIsNoHeader(t *testing.T) {
	set, _, err := table.Read(t.Context(), strings.NewReader(fixture(t, "long-preamble.txt")), table.Options{})
	if err != nil || set.Rows() != 12 || !slices.Equal(set.Features(), []string{"1", "2"}) || set.Y.Float64s()[0] != 3.03 {
		t.Errorf("got %s, %v; want 12 rows of columns 1, 2 and 3", show(set), err)
	}
}

func TestPreambles(t *testing.T) {
	const spaced, unnamed = "1.5 2 3\n-4 5000 6\n", "1 2 3 " + plainRows
	many := func(line string) string { return strings.Repeat(line, 300) }
	runCases(t, []readCase{
		{name: "prose", file: "# Ask the office\n# for more than this\n" + spaced, want: unnamed, note: "Skipped 2 lines"},
		{name: "names and units", file: "# Ask the office\n# for more than this\n# a b y\n# m s kg\n# ---\n" + spaced, want: plainSet, note: "Skipped 2 lines"},
		{name: "expected names above prose", file: "# a b y\n# made by us all\n" + spaced, options: table.Options{Target: "y"}, want: plainSet, note: "line 2"},
		{name: "many comments", file: many("# more and more words\n") + plain, want: plainSet, note: "Skipped 300 lines"},
		{name: "comment among rows", file: "a b y\n1.5 2 3\n# Revised 2019\n-4 5000 6\n", want: plainSet, note: "line 3"},
		{name: "settings", file: many("gain = 1.5\n") + plain, want: plainSet, note: "Skipped 300 lines"},
		{name: "settings in sections", file: "[Run]\nrate=5\nnote=\nunits = m, s, kg\n[Data]\n" + plain, want: plainSet, note: "Skipped 5 lines"},
		{name: "settings with colons", file: many("Start time: 12:30\r\n") + plain, want: plainSet, note: "Skipped 300 lines"},
		{name: "padded settings", file: many("gain = 1,5;;\n") + "a;b;y\n1,5;2;3\n-4;5000;6\n", want: plainSet, note: "Skipped 300 lines"},
		{name: "settings as wide as the rows", file: "gain = 1\nrate = 2\n" + spaced, want: unnamed, note: "Skipped 2 lines"},
		{name: "equals in a header", file: "T = 300,T = 400\n1,2\n", want: "T = 300 T = 400 | 1 2"},
		{name: "equals in rows", file: "g,y\nn = 1,2\nn = 1,3\nn = 2,4\n", want: "g=n = 1 g=n = 2 y | 1 0 2 | 1 0 3 | 0 1 4"},
		{name: "equals in some rows", file: "g,y\nn = 1,2\nn = 1,3\nnone given,4\n", want: "g=n = 1 g=none given y | 1 0 2 | 1 0 3 | 0 1 4"},
	})
}

func TestStackedTables(t *testing.T) {
	const want, named = "x y | 1 2 | 3 4 | 5 6 | 7 8", `2 tables that have the same header: "Run 1" at line 2, "Run 2" at line 7.`
	const file = "Run 1\nx,y\n1,2\n3,4\n\nRun 2\nx,y\n5,6\n7,8\n"
	runCases(t, []readCase{
		{name: "commas", file: file, want: want, note: named},
		{name: "spaces", file: strings.ReplaceAll(file, ",", " "), want: want, note: named},
		{name: "padded", file: "Run 1,\nx,y\n1,2\n3,4\n\nRun 2,\nx,y\n5,6\n7,8\n", want: want, note: named},
		{name: "units", file: "A\nx,y\nm,s\n1,2\n3,4\nB\nx,y\nm,s\n5,6\n7,8\n", want: want, note: `"A" at line 2, "B" at line 7`},
		{name: "no captions", file: "x,y\n1,2\n3,4\nx,y\n5,6\n7,8\n", want: want, note: "one at line 1, one at line 4"},
	})
}

func TestLeadingZeros(t *testing.T) {
	const file = "zip,y\n02134,1\n94110,2\n02134,3\n"
	runCases(t, []readCase{
		{name: "codes", file: file, want: "zip=02134 zip=94110 y | 1 0 1 | 0 1 2 | 1 0 3", note: "as a category"},
		{name: "quoted", file: "zip,y\n\"007\",1\n\"010\",2\n\"007\",3\n", want: "zip=007 zip=010 y | 1 0 1 | 0 1 2 | 1 0 3", note: "as a category"},
		{name: "named", file: file, options: table.Options{Features: []string{"zip"}}, want: "zip y | 2134 1 | 94110 2 | 2134 3", note: "looks like codes"},
		{name: "picked", file: file, options: picking(table.Options{}, "", "zip"), want: "zip y | 2134 1 | 94110 2 | 2134 3"},
		{name: "no repeats", file: "t,y\n01,1\n02,2\n", want: "t y | 1 1 | 2 2", note: "looks like codes"},
		{name: "wider", file: "t,y\n05,1\n120,2\n05,3\n", want: "t y | 5 1 | 120 2 | 5 3"},
		{name: "fractions", file: "t,y\n05,1\n1.5,2\n05,3\n", want: "t y | 5 1 | 1.5 2 | 5 3"},
		{name: "target", file: "x,y\n1,01\n2,02\n3,01\n", want: "x y | 1 1 | 2 2 | 3 1"},
	})

	// The zeros may come late, and a later file may have lost them.
	set, _, err := table.Read(t.Context(), strings.NewReader("zip,y\n"+strings.Repeat("94110,2\n", 50_000)+"02134,1\n"), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	set, report, err := table.ReadAs(t.Context(), strings.NewReader("zip,y\n2134,5\n"), set.Schema, table.Format{})
	readCase{want: "zip=02134 zip=94110 y | 1 0 5"}.check(t, set, report, err)
}

func TestFortranExponents(t *testing.T) {
	runCases(t, []readCase{{name: "D", file: "a b y\n0.15D+01 2.0d0 3\n-4.0D+00 5D+03 6\n", want: plainSet}})
}
