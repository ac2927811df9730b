package table_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
)

// show writes a set on one line, as "a b y | 1 2 3 | 4 5 6".
func show(s *datasets.Set) string {
	if s == nil {
		return "nil"
	}
	text := strings.Join(append(s.Features(), s.Target.Name), " ")
	for i, y := range s.Y.Float64s() {
		text += " | " + strings.Trim(fmt.Sprint(s.X.Float64s()[i*s.Cols():][:s.Cols()]), "[]") + fmt.Sprint(" ", y)
	}
	return text
}

// A readCase is a file and what it must give.
type readCase struct {
	name, file string
	options    table.Options
	want       string // the set, or else
	err        string // part of the error
	note       string // part of the notes; if empty there must be none
}

func (c readCase) check(t *testing.T, set *datasets.Set, report table.Report, err error) {
	t.Helper()
	if c.err != "" {
		if err == nil || !strings.Contains(err.Error(), c.err) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("got %s, error %v; want one line with %q", show(set), err, c.err)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := show(set); got != c.want {
		t.Errorf("got  %s\nwant %s", got, c.want)
	}
	if notes := strings.Join(report.Notes, " "); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
		t.Errorf("the notes are %q, want %q", notes, c.note)
	}
}

func runCases(t *testing.T, cases []readCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			set, report, err := table.Read(t.Context(), strings.NewReader(c.file), c.options)
			c.check(t, set, report, err)
		})
	}
}

func format(f table.Format) table.Options { return table.Options{Format: f} }

func gzipped(text string) string {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	fmt.Fprint(w, text)
	w.Close()
	return buf.String()
}

func plainUTF16(order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
	return encoded
}

const (
	plain     = "a,b,y\n1.5,2,3\n-4,5000,6\n"
	plainRows = "| 1.5 2 3 | -4 5000 6"
	plainSet  = "a b y " + plainRows
)

var sameTable = []readCase{
	{name: "plain", file: plain},
	{name: "CRLF", file: strings.ReplaceAll(plain, "\n", "\r\n")},
	{name: "CR", file: strings.ReplaceAll(plain, "\n", "\r")},
	{name: "no final newline", file: strings.TrimSpace(plain)},
	{name: "byte-order mark", file: "\ufeff\"a\"" + plain[1:]},
	{name: "UTF-16LE", file: plainUTF16(unicode.LittleEndian)},
	{name: "UTF-16BE", file: plainUTF16(unicode.BigEndian)},
	{name: "gzip", file: gzipped("\ufeff" + plain)},
	{name: "gzip in two members", file: gzipped(plain[:9]) + gzipped("") + gzipped(plain[9:])},
	{name: "UTF-16 without a mark", file: plainUTF16(unicode.BigEndian)[2:], options: format(table.Format{Encoding: "UTF-16BE"})},
	{name: "a mark overrides the encoding", file: plainUTF16(unicode.LittleEndian), options: format(table.Format{Encoding: "latin1"})},
	{name: "tabs", file: "a\tb\ty\n1.5\t2\t3\n-4\t5 000\t6\n"},
	{name: "bars", file: strings.ReplaceAll(plain, ",", "|")},
	{name: "aligned", file: "  a     b  y \n1.5     2  3\n -4  5000\t6\n"},
	{name: "aligned decimal commas", file: "a b y\n1,5 2 3\n-4,0 5000 6\n"},
	{name: "semicolons", file: "a;b;y\n1,5;2,0;3\n-4;5.000,0;6\n"},
	{name: "quoted decimal commas", file: "a,b,y\n\"1,5\",2,3\n-4,5000,6\n"},
	{name: "quoted", file: "\"a\",\"b\",\"y\"\n\"1.5\",\" 2\",\"3\"\n\"-4\",\"5,000.0\",\"6\"\n"},
	{name: "padded", file: " a , \"b\" , y \n 1.5 , 2 , 3 \n-4, 5000, 6\n"},
	{name: "money", file: "a,b,y\n$1.50,$2,3 €\n($4.00),\"$5,000\",6 €\n"},
	{name: "brackets inside units", file: "a,b,y\n$1.50,2,3\n\" $(4.00)\",5000,6\n"},
	{name: "spellings", file: "a,b,y\n.15e1,+2,3.\n−4,5'000,0.6E+01\n"},
	{name: "trailing separators", file: "a,b,y,\n1.5,2,3,\n-4,5000,6,,\n,,,\n"},
	{name: "trailing separators in rows", file: "a,b,y\n1.5,2,3,\n-4,5000,6,\n"},
	{name: "blank lines", file: "\na,b,y\n\n1.5,2,3\n  \n-4,5000,6\n\n"},
	{name: "sep line", file: "sep=;\n" + strings.ReplaceAll(plain, ",", ";")},
	{name: "NumPy", file: "# a b y\n1.5e+00 2.0e+00 3.0e+00\n-4.0e+00 5.0e+03 6.0e+00\n"},
	{name: "title", file: "Sales report for May\n\n" + plain, note: "Skipped 2 lines above"},
	{name: "title named as the target", file: "Y\n" + plain, options: table.Options{Target: "y"}, note: "Skipped 1 line"},
	{name: "padded title", file: "Report,,\n,,\n" + plain, note: "Skipped 2 lines above"},
	{name: "title with commas", file: "Prices, north, May\n\n" + plain, note: "Skipped 2 lines above"},
	{name: "details", file: "# Rows, 2\nRows:,2\n" + plain, note: "Skipped 2 lines above"},
	{name: "group names", file: "In,,Out\n" + plain, note: "Skipped 1 line above"},
	{name: "units", file: "a,b,y\nkg,m,s\n" + plain[6:], note: "line 2, which looks like units"},
	{name: "header again", file: "a,b,y\n1.5,2,3\nPart 2,,\na,b,y\n-4,5000,6\n", note: "lines 3, 4: a caption"},
	{name: "footnote", file: plain + "Source: us\n", note: "line 4: a caption"},
	{name: "totals", file: plain + "Total,5002,9\n", note: "line 4, which looks like totals"},
	{name: "empty row", file: "a,b,y\n1.5,2,3\n,,\n-4,5000,6\n", note: "Left out 1 of 3 rows"},
	{name: "row names", file: ",a,b,y\n0,1.5,2,3\n1,-4,5000,6\n", note: `column "1": row names`},
	{name: "R row names", file: "\"a\" \"b\" \"y\"\n\"1\" 1.5 2 3\n\"2\" -4 5000 6\n", note: `column "1": row names`},
	{name: "R row names, sampled", file: "a\tb\ty\n14\t1.5\t2\t3\n14.1\t-4\t5000\t6\n", note: `column "1": row names`},
	{name: "comment too short for a header", file: "# two words\na b y\n1.5 2 3\n-4 5000 6\n", note: "Skipped 1 line"},
	{name: "given separator", file: strings.ReplaceAll(plain, ",", ":"), options: format(table.Format{Separator: ':'})},
	{name: "given skip", file: "p,q,r\n7,8,9\n" + plain, options: format(table.Format{Skip: 2})},
	{name: "given decimal", file: "a;b;y\n1,500;2;3\n-4;5.000;6\n", options: format(table.Format{Decimal: ','})},
}

func TestWaysToWriteOneTable(t *testing.T) {
	schema := datasets.Schema{Inputs: []datasets.Column{{Name: "a"}, {Name: "b"}}, Target: datasets.Column{Name: "y"}}
	for _, c := range sameTable {
		c.want = plainSet
		t.Run(c.name, func(t *testing.T) {
			set, report, err := table.Read(t.Context(), strings.NewReader(c.file), c.options)
			c.check(t, set, report, err)
			set, _, err = table.ReadAs(t.Context(), strings.NewReader(c.file), schema, c.options.Format)
			if err != nil || show(set) != plainSet {
				t.Errorf("ReadAs gave %s, %v", show(set), err)
			}
		})
	}
}

func TestHeaders(t *testing.T) {
	runCases(t, []readCase{
		{name: "none", file: plain[6:], want: "1 2 3 " + plainRows, note: "no header"},
		{name: "none under a title", file: "My data\n" + plain[6:], want: "1 2 3 " + plainRows, note: "Skipped 1 line"},
		{name: "none, with text", file: "u,1\nv,2\nu,3\n", want: "1=u 1=v 2 | 1 0 1 | 0 1 2 | 1 0 3", note: "no header"},
		{name: "none, whole numbers", file: "0,1,2\n3,4,5\n", want: "1 2 3 | 0 1 2 | 3 4 5", note: "no header"},
		{name: "none, decimal commas", file: "1,5;2,5\n3,5;4,5\n", want: "1 2 | 1.5 2.5 | 3.5 4.5", note: "no header"},
		{name: "pandas", file: "0,1,2\n" + plain[6:], want: "0 1 2 " + plainRows},
		{name: "pandas, with its index", file: ",0,1,2\n0,1.5,2,3\n1,-4,5,6\n", options: table.Options{Drop: []string{"1"}}, want: "0 2 | 1.5 3 | -4 6", note: `"unnamed 1": row names`},
		{name: "a comment's # is no name", file: "# b y\n1.5 2 3\n-4 5000 6\n", want: "1 2 3 " + plainRows, note: "no header"},
		{name: "unless it is asked for", file: "# b y\n1.5 2 3\n-4 5 6\n", options: table.Options{Drop: []string{"#"}}, want: "b y | 2 3 | 5 6"},
		{name: "a comment with too many words", file: "# made by a,b,c,d\n" + plain[6:], want: "1 2 3 " + plainRows, note: "no header"},
		{name: "# between commas", file: "#,b,y\n1,2,3\n2,5,6\n", want: "b y | 2 3 | 5 6", note: `"#": row names`},
		{name: "a name too few", file: "a y\n1.5 2 3\n2.5 4 5\n", err: "line 2 has 3 cells"},
		{name: "Latin-1, named", file: "gr\xf6\xdfe,y\n1,2\n", options: format(table.Format{Encoding: "windows-1252"}), want: "größe y | 1 2"},
		{name: "numbers", file: "20,21\n1,2\n", options: format(table.Format{Header: table.WithHeader}), want: "20 21 | 1 2"},
		{name: "years", file: "name,2020,2021\nu,1,2\nv,3,4\n", want: "2020 2021 | 1 2 | 3 4", note: `Left out column "name"`},
		{name: "years as data", file: "1990,2021\n1985,2003\n", want: "1 2 | 1990 2021 | 1985 2003", note: "no header"},
		{name: "partly numbers", file: "x,2020,2021\n1,2,3\n4,5,6\n", err: "Format.Header = WithHeader"},
		{name: "denied", file: plain, options: format(table.Format{Header: table.NoHeader}), err: `line 1, column "3"`},
		{name: "commas in names", file: "mass, kg;size, m\n1,5;2,5\n", want: "mass, kg size, m | 1.5 2.5"},
		{name: "line break in a name", file: "\"a\n\"\"b\"\"\",y\n1,2\n", want: `a "b" y | 1 2`},
		{name: "Latin-1", file: "gr\xf6\xdfe,y\n1,2\n", want: `gr\xf6\xdfe y | 1 2`, note: "Format.Encoding"},
		{name: "Latin-1, asked for", file: "gr\xf6\xdfe,y\n1,2\n", options: table.Options{Target: "größe"}, err: "Format.Encoding"},
		{name: "tabs under titles", file: "Meter: GM\nBy: AB\n\nTime (s)\ty\n1\t2\n3\t4\n", want: "Time (s) y | 1 2 | 3 4", note: "Skipped 3 lines"},
		{name: "spaces above tabs", file: "By: AB\nRun name\tfirst\nx y\n1\t2\n3\t4\n", options: table.Options{Target: "y"}, want: "x y | 1 2 | 3 4", note: "Skipped 2 lines"},
		{name: "twins", file: "a,a,y\n1,2,3\n", err: "columns 1 and 2 are both named"},
		{name: "one twin dropped", file: "a,a,y\n1,2,3\n", options: table.Options{Drop: []string{"2"}}, want: "a y | 1 3"},
	})
}

func TestDecimalMarks(t *testing.T) {
	runCases(t, []readCase{
		{name: "unsettled", file: "x\ty\n1,234\t1\n5\t2\n", err: `line 2, column "x": "1,234" could have`},
		{name: "unsettled point", file: "x;y\n1.234;1\n850;2\n", err: "give Format.Decimal"},
		{name: "point by default", file: "x,y\n1.234,1\n", want: "x y | 1.234 1"},
		{name: "settled as decimal", file: "x;y\n-1,234;1\n0,5;2\n", want: "x y | -1.234 1 | 0.5 2"},
		{name: "settled as thousands", file: "x;y\n1,234;1\n1,000,000;2\n", want: "x y | 1234 1 | 1e+06 2"},
		{name: "settled by another column", file: "x;y\n1.234;0,5\n", want: "x y | 1234 0.5", note: `Took "," as the decimal mark of "x"`},
		{name: "spaces between thousands", file: "x;y\n16 884,924;1\n", want: "x y | 16884.924 1"},
		{name: "at odds with another column", file: "x;y\n1,024;0,5\n484;1\n", err: `"1,024" could have`},
		{name: "a mark for each column", file: "x;y\n1.5;0,5\n", want: "x y | 1.5 0.5"},
		{name: "unsettled but dropped", file: "x;z;y\n1,234;1;2\n", options: table.Options{Drop: []string{"x"}}, want: "z y | 1 2"},
		{name: "both in a column", file: "x;y\n1.5;1\n2,5;2\n", err: `line 3, column "x": "2,5" and "1.5" on line 2`},
		{name: "not the one given", file: "x;y\n1;1\n2,5;2\n", options: format(table.Format{Decimal: '.'}), err: "that Format.Decimal gives"},
		{name: "lakhs", file: "x;y\n₹12,34,567;1\n", want: "x y | 1.234567e+06 1"},
		{name: "bad groups", file: "x;y\n1;1\n1,23,4;2\n", err: `"1,23,4" is not a number`},
		{name: "percent", file: "x;y\n1,250%;1\n7,5 %;2\n", want: "x y | 0.0125 1 | 0.075 2", note: "as fractions"},
		{name: "two currencies", file: "x,y\n$1,1\n€2,2\n", err: "different units"},
	})
}

func TestColumns(t *testing.T) {
	const towns = "town,x,y\nOslo,1,2\nBern,3,4\nOslo,5,6\n"
	type o = table.Options
	var codes strings.Builder
	for i := range 30 {
		fmt.Fprintf(&codes, "%d,1,2\nA/5 %d,1,2\n", i, i)
	}
	runCases(t, []readCase{
		{name: "one-hot", file: towns, want: "town=Bern town=Oslo x y | 0 1 1 2 | 1 0 3 4 | 0 1 5 6"},
		{name: "baseline", file: towns, options: o{Intercept: true}, want: "town=Oslo x y | 1 1 2 | 0 3 4 | 1 5 6", note: `baseline of "town" is "Bern"`},
		{name: "level of a row left out", file: towns + "Aden,,8\n", options: o{Intercept: true}, want: "town=Oslo x y | 1 1 2 | 0 3 4 | 1 5 6", note: `is "Bern"`},
		{name: "accents", file: "t,y\né,1\ne\u0301,2\nf,3\n", want: "t=f t=é y | 0 1 1 | 0 1 2 | 1 0 3"},
		{name: "slips", file: "t,y\nYES,1\nyes,2\nyes,3\nno,4\nno.,5\n", want: "t=no t=yes y | 0 1 1 | 0 1 2 | 0 1 3 | 1 0 4 | 1 0 5", note: `read "YES" as "yes", "no." as "no"`},
		{name: "slips kept apart", file: "t,y\nYES,1\nyes,2\n", options: o{Categorical: []string{"t"}}, want: "t=YES t=yes y | 1 0 1 | 0 1 2"},
		{name: "short codes", file: "t,y\nAa,1\naa,2\nAa,3\n", want: "t=Aa t=aa y | 1 0 1 | 0 1 2 | 1 0 3", note: `kept "aa" apart from "Aa"`},
		{name: "target with units", file: "x,y\n1,5 kg\n", err: "remove the units"},
		{name: "number among words", file: "t,y\na,1\nb,2\na,3\n7.0,4\n", want: "t=7 t=a t=b y | 0 1 0 1 | 0 0 1 2 | 0 1 0 3 | 1 0 0 4"},
		{name: "categorical", file: "z,y\n10,1\n9,2\n10.0,3\n", options: o{Categorical: []string{"z"}}, want: "z=9 z=10 y | 0 1 1 | 1 0 2 | 0 1 3"},
		{name: "forgiven names", file: "Sale Price,a,b\n1,2,3\n", options: o{Target: "saleprice", Features: []string{" B", "A"}}, want: "b a Sale Price | 3 2 1"},
		{name: "exact name first", file: "x,X,y\n1,2,3\n", options: o{Target: "X"}, want: "x y X | 1 3 2"},
		{name: "last column dropped", file: plain, options: o{Drop: []string{"y"}}, want: "a b | 1.5 2 | -4 5000"},
		{name: "part of a name", file: "Price (EUR),y\n1,2\n", options: o{Target: "price"}, err: `did you mean "Price (EUR)"?`},
		{name: "nearest name", file: towns, options: o{Features: []string{"tosn"}}, err: `Options.Features: no column is named "tosn"; did you mean "town"?`},
		{name: "no near name", file: towns, options: o{Target: "price"}, err: `the file has "town", "x", "y"`},
		{name: "target as a feature", file: towns, options: o{Features: []string{"y"}}, err: "is the target"},
		{name: "target dropped", file: towns, options: o{Target: "y", Drop: []string{"y"}}, err: "is the target"},
		{name: "text target", file: towns, options: o{Target: "town"}, err: `holds text, such as "Oslo" on line 2`},
		{name: "labels", file: towns, options: o{Target: "town", Labels: true, Intercept: true}, want: "x y town | 1 2 1 | 3 4 0 | 5 6 1"},
		{name: "only text", file: "t,y\na,no\nb,yes\na,no\n", options: o{Labels: true}, want: "t=a t=b y | 1 0 0 | 0 1 1 | 1 0 0"},

		{name: "counting under a real name", file: "week,y\n1,5\n2,6\n", want: "week y | 1 5 | 2 6"},
		{name: "an index that is no counter", file: "x,index,y\n1,100,5\n2,104,6\n", want: "x index y | 1 100 5 | 2 104 6"},
		{name: "a name that ends in id", file: "paid,y\n1,5\n2,6\n", want: "paid y | 1 5 | 2 6"},
		{name: "id", file: "PassengerId,x,y\n7,1,2\n9,3,4\n", want: "x y | 1 2 | 3 4", note: `"PassengerId": identifiers`},
		{name: "id asked for", file: "id,y\n7,1\n9,3\n", options: o{Features: []string{"id"}}, want: "id y | 7 1 | 9 3"},
		{name: "dates", file: "d,x,y\n2024-01-31,1,2\n2024-01-31,3,4\n1 Feb 2024,5,6\n", want: "x y | 1 2 | 3 4 | 5 6", note: "dates"},
		{name: "free text", file: "t,x,y\n5\" nail,1,2\n\"two\nlines\",3,4\n", want: "x y | 1 2 | 3 4", note: "free text"},
		{name: "free text asked for", file: "t,y\nu,1\nv,2\n", options: o{Features: []string{"t"}}, err: "Options.Categorical"},
		{name: "codes", file: "t,x,y\n" + codes.String(), want: "x y" + strings.Repeat(" | 1 2", 60), note: "identifiers"},
		{name: "units in cells", file: "t,x,y\n5 kg,1,2\n6 kg,3,4\n", want: "x y | 1 2 | 3 4", note: "numbers with units"},
		{name: "empty", file: "e,x,y\n,1,2\nNA,3,4\n", want: "x y | 1 2 | 3 4", note: `"e": no values`},
		{name: "nothing left", file: "t,y\nu,1\nv,2\n", err: `no column is left to use as an input ("t": identifiers`},

		{name: "missing", file: "x,y\n1,3\n,5\n?,1\nNaN,1\n2,NA\n-,1\n4,9\n", want: "x y | 1 3 | 4 9", note: `5 of 7 rows for a missing value in "x", "y": lines 3, 4, 5, 6, 7.`},
		{name: "missing where unused", file: "e,x,y\n,1,2\n5,3,4\n", options: o{Drop: []string{"e"}}, want: "x y | 1 2 | 3 4"},
		{name: "no complete row", file: "a,b,y\n1,,2\n,3,4\n", err: "no row is complete"},
		{name: "stray word", file: "x,y\n1,1\n1,2\noops,3\n", err: `line 4, column "x": "oops" is not a number`},
		{name: "stray word first", file: "x,y\noops,1\n1,2\n2,3\n", err: `line 2, column "x"`},
		{name: "mostly one stray word", file: "x,y\n1,1\nunknown,2\nunknown,3\nunknown,4\n", err: `line 3, column "x"`},
		{name: "line after a long cell", file: "t,x,y\n\"a\n\nb\",1,1\nc,2,2\nd,3+,3\n", err: `line 6, column "x"`},
		{name: "infinity", file: "x,y\n1,1\n-inf,2\n", err: `line 3, column "x": "-inf" is not a finite`},
		{name: "overflow", file: "x,y\n1,1\n1e999,2\n", err: `line 3, column "x": "1e999"`},
	})
}

func TestBadFiles(t *testing.T) {
	zipped := gzipped(plain)
	runCases(t, []readCase{
		{name: "empty", err: "the file is empty"},
		{name: "blank", file: " \n\n", err: "the file is empty"},
		{name: "some percentages", file: "a,y\n10%,1\n0,2\n20,3\n", err: "other numbers in the column are not"},
		{name: "header only", file: "a,b\n", err: "no rows"},
		{name: "one column", file: "y\n1\n2\n", err: "only one column"},
		{name: "short row", file: plain + "7,8\n", err: "line 4 has 2 cells, but the table has 3 columns"},
		{name: "long row", file: plain + "7,8,9,10\n", err: "line 4 has 4 cells"},
		{name: "every row long", file: "a,y\n1,5,2\n2,5,3\n", err: "line 2 has 3 cells"},
		{name: "every row short", file: "a,b,y\n1,2\n3,4\n", err: "line 2 has 2 cells"},
		{name: "unclosed quote", file: plain + "\"7,8,9\n1,2,3\n", err: "line 4: a quoted cell never closes"},
		{name: "quote closed by a later row", file: plain + "\"7,8,9\n\"1\",2,3\n", err: "line 4: a quoted cell never closes"},
		{name: "workbook", file: "PK\x03\x04", err: "workbook"},
		{name: "Parquet", file: "PAR1\x15\x04\x15\n,\x00", err: "is Parquet"},
		{name: "ARFF", file: "% Iris\n\n@RELATION iris\n@ATTRIBUTE a REAL\n@DATA\n1,2\n", err: "is ARFF"},
		{name: "LIBSVM", file: "-1 4:1\n+1 1:0.7 3:-1 \n-1 2:1e-3 3:1 9:2\n", err: "is LIBSVM"},
		{name: "JSON", file: `[{"a": 1, "y": 2}]`, err: "is JSON"},
		{name: "xz", file: "\xfd7zXZ\x00", err: "xz"},
		{name: "gzip padded with zeros", file: zipped + strings.Repeat("\x00", 5000), err: "damaged or cut short"},
		{name: "gzip cut in its header", file: zipped[:5], err: "damaged or cut short"},
		{name: "gzip, then rubbish", file: zipped + "\x00\x00more than a header", err: "damaged"},
		{name: "unknown encoding", file: plain, options: format(table.Format{Encoding: "klingon"}), err: "not a known encoding"},
		{name: "binary", file: "a\x00,\x00b\x00", err: "not text"},
		{name: "cut gzip", file: zipped[:len(zipped)-6], err: "cut short"},
		{name: "skipped past the end", file: plain, options: format(table.Format{Skip: 9}), err: "lower Format.Skip"},
		{name: "negative skip", file: plain, options: format(table.Format{Skip: -1}), err: "Format.Skip"},
		{name: "bad separator", file: plain, options: format(table.Format{Separator: '"'}), err: "Format.Separator"},
		{name: "bad decimal", file: plain, options: format(table.Format{Decimal: ';'}), err: "Format.Decimal"},
		{name: "long first line", file: strings.Repeat("a", 5<<20), err: "line 1 is longer than 4 MiB"},
		{name: "long later line", file: plain + strings.Repeat("1,2,3\n", 300) + strings.Repeat("a", 5<<20), err: "line 304 is longer"},
		{name: "too many columns", file: strings.Repeat("1,", 100_000) + "1\n", err: "more than 100000 columns"},
		{name: "too many features", file: strings.Repeat("1,", 10_001) + "1\n", err: "more than 10000 features"},
	})
}

func TestQuotes(t *testing.T) {
	const levels = `g=6" pipe g=p "q" y | 0 1 1 | 1 0 2 | 0 1 3`
	escaped := "\"g\" \"y\"\n\"p \\\"q\\\"\" 1\n\"6\\\" pipe\" 2\n\"p \\\"q\\\"\" 3\n"
	runCases(t, []readCase{
		{name: "R's escapes", file: escaped, want: levels},
		{name: "R's escapes between commas", file: regexp.MustCompile(`" ("y"|\d)`).ReplaceAllString(escaped, `",$1`), want: levels},
		{name: "a path that ends in a backslash", file: "g,y\n\"C:\\\",1\n\"D:\\\",2\n\"C:\\\",3\n", want: `g=C:\ g=D:\ y | 1 0 1 | 0 1 2 | 1 0 3`},
		{name: "rows inside a cell", file: "t,x,y\nbolt,1,3\n\"rod,2,5\nnut,3,7\ncap 5\",4,9\n", want: "x y | 1 3 | 4 9", note: "whole rows, from line 3"},
		{name: "an address inside a cell", file: "t,x,y\n\"Flat 1, Low St, Ely\nUK\",1,3\n", options: table.Options{Drop: []string{"t"}}, want: "x y | 1 3"},
	})
}

func TestAStrayWordGetsTheCureThatFits(t *testing.T) {
	const rows, lost, code = "a,b,c,class\n1,2,3,u\n4,5,6,v\n7,8,9,u\n", "seems to lack a separator", "Format.NA"
	labels := table.Options{Labels: true}
	runCases(t, []readCase{
		{name: "two numbers", file: rows + "1,2.5 9,v,\n", options: table.Options{Target: "b", Features: []string{"a"}}, err: lost},
		{name: "run together", file: rows + "1.5,2.59.1,v,\n", options: table.Options{Target: "b", Features: []string{"a"}}, err: lost},
		{name: "a shifted class", file: rows + "1,29,v,\n", options: labels, err: lost},
		{name: "a full line", file: rows + "1,2,n.d.,v\n", options: labels, err: code},
		{name: "a word that no shift explains", file: rows + "n.d.,2,3,\n", options: labels, err: code},
		{name: "a last column of rare remarks", file: "a,y,remark\n1,2,\n3,4,\n5,6,ok\n7,n.d.,\n8,9,\n", options: table.Options{Target: "y"}, err: code},
		{name: "error bars", file: "a,y\n1,0.06 ± 0.004\n2,1e-3+/-2e-4\n", err: "split the column"},
	})
}
