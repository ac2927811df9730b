package table_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
)

// trial.xlsx was saved by LibreOffice. Its sheets are About, the hidden Scratch, Trial, Line 2 and
// Empty. Trial has a merged title, formulas, and formats that round. trial.csv has the same cells.

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestASheetIsReadAsItsCSV(t *testing.T) {
	book := fixture(t, "trial.xlsx")
	want, wantReport, err := table.Read(t.Context(), strings.NewReader(fixture(t, "trial.csv")), table.Options{})
	must(t, err)
	got, report, err := table.Read(t.Context(), strings.NewReader(book), format(table.Format{Sheet: "Trial"}))
	must(t, err)
	if diff := cmp.Diff([]any{show(want), want.Schema, wantReport}, []any{show(got), got.Schema, report}); diff != "" {
		t.Error(diff)
	}
	got, report, err = table.ReadAs(t.Context(), strings.NewReader(book), want.Schema, table.Format{})
	readCase{want: show(want), note: `Read the sheet "Trial". The workbook also has "About", "Line 2"`}.check(t, got, report, err)
	if scanned := checkScan(t, book, want.Schema, table.ScanOptions{}); !cmp.Equal(scanned.x, want.X.Float64s()) {
		t.Errorf("scanned %v, want %v", scanned.x, want.X.Float64s())
	}
}

// rezipped returns a workbook with some of the text of its parts replaced.
func rezipped(t *testing.T, book string, oldNew ...string) string {
	archive, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	must(t, err)
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, part := range archive.File {
		r, err := part.Open()
		must(t, err)
		text, err := io.ReadAll(r)
		w, createErr := writer.Create(part.Name)
		must(t, err, createErr)
		_, err = strings.NewReplacer(oldNew...).WriteString(w, string(text))
		must(t, err)
	}
	must(t, writer.Close())
	return out.String()
}

// claiming returns an archive of one part that claims to have the given size.
func claiming(t *testing.T, name string, size uint64) string {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	_, err := writer.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
	must(t, err, writer.Close())
	return out.String()
}

func TestWorkbooks(t *testing.T) {
	const line = "x y | 1 3 | 2 5 | 4 9"
	book := fixture(t, "trial.xlsx")
	sheet := func(name string) table.Options { return format(table.Format{Sheet: name}) }
	runCases(t, []readCase{
		{name: "by name", file: book, options: sheet("line 2"), want: line},
		{name: "gzipped", file: gzipped(book), options: sheet("Line 2"), want: line},
		{name: "hidden", file: book, options: sheet("Scratch"), want: "p q | 1 2 | 3 4"},
		{name: "flags for text", file: book, options: format(table.Format{Sheet: "Line 2", Separator: ';', Encoding: "utf-16le"}), want: line},
		{name: "decimal comma", file: book, options: format(table.Format{Decimal: ','}), err: "leave out Format.Decimal"},
		{name: "wrong name", file: book, options: sheet("Trail"), err: `"About", "Scratch", "Trial", "Line 2", "Empty"`},
		{name: "empty sheet", file: book, options: sheet("Empty"), err: "is empty"},
		{name: "no workbook", file: plain, options: sheet("Trial"), err: "leave out Format.Sheet"},
		{name: "xls", file: "\xd0\xcf\x11\xe0", err: "save it as .xlsx"},
		{name: "other zip", file: claiming(t, "data.csv", 0), err: "extract it"},
		{name: "cut short", file: book[:len(book)/2], err: "damaged"},
		{name: "bad XML", file: rezipped(t, book, `<row r="8"`, `<<row r="8"`), err: "damaged"},
		{name: "huge", file: claiming(t, "xl/workbook.xml", 1<<40), err: "512 MiB"},
		{name: "stray cell", file: rezipped(t, book, `<row r="11"`, `<row r="99999"`, `r="G11"`, `r="XFD99999"`), err: "100 million cells"},
	})
}

func TestDamagedWorkbooksAreRefusedOrIntact(t *testing.T) {
	book := fixture(t, "trial.xlsx")
	want, _, err := table.Read(t.Context(), strings.NewReader(book), table.Options{})
	must(t, err)
	for i := 4; i < len(book); i += 97 {
		damaged := []byte(book)
		damaged[i] ^= 0x55
		if got, _, err := table.Read(t.Context(), bytes.NewReader(damaged), table.Options{}); err == nil && show(got) != show(want) {
			t.Errorf("with byte %d changed, got %s", i, show(got))
		}
	}
}

func TestCellFormats(t *testing.T) {
	type stored string // a number with more digits than excelize would write
	builtIn := func(id int) excelize.Style { return excelize.Style{NumFmt: id} }
	custom := func(code string) excelize.Style { return excelize.Style{CustomNumFmt: &code} }
	for _, c := range []struct {
		value any
		style excelize.Style
		want  string
	}{
		{stored("0.30000000000000004"), builtIn(0), "0.30000000000000004"},
		{stored("3.3333333333333333E-21"), builtIn(2), "3.3333333333333333e-21"},
		{stored("1.2345678901234568E+17"), builtIn(11), "123456789012345680"},
		{1.51, builtIn(12), "1.51"},
		{0, builtIn(43), "0"},
		{-1234.5, custom(`[Red]#,##0, "thousand"`), "-1234.5"},
		{12.25, custom(`0\ \m`), "12.25"},
		{2134, custom("00000"), "02134"},
		{2.25, custom("000"), "2.25"},
		{0.07, builtIn(9), "7%"},
		{-0.00123, custom("0.0%;(0.0%)"), "-0.123%"},
		{1, builtIn(10), "100%"},
		{45306, custom("[$-409]yyyy-mm-dd"), "2024-01-15"},
		{45306, custom("yyyy"), "2024"},
		{45306, builtIn(14), "01-15-24"},
		{1.5, custom("[h]:mm"), "36:00"},
		{true, builtIn(0), "TRUE"},
		{"a, \"b\"\nc", builtIn(49), `a, "b" c`},
	} {
		file := excelize.NewFile()
		style, err := file.NewStyle(&c.style)
		must(t, err, file.SetSheetRow("Sheet1", "A1", &[]any{"cell", "y"}), file.SetSheetRow("Sheet1", "A2", &[]any{c.value, 1}), file.SetCellStyle("Sheet1", "A2", "A2", style))
		if digits, ok := c.value.(stored); ok {
			must(t, file.SetCellDefault("Sheet1", "A2", string(digits)))
		}
		book, err := file.WriteToBuffer()
		must(t, err, file.Close())
		got, _, err := scan(t.Context(), book.String(), datasets.Schema{Target: datasets.Column{Name: "y"}}, table.ScanOptions{Keep: []string{"cell"}})
		if err != nil || !cmp.Equal(got.kept, []string{c.want}) {
			t.Errorf("%v is read as %q, %v; want %q", c.value, got.kept, err, c.want)
		}
	}
}

func TestASheetsPointIsNeverInDoubt(t *testing.T) {
	schema := datasets.Schema{Inputs: []datasets.Column{{Name: "x", Decimal: ","}}, Target: datasets.Column{Name: "y"}}
	book := rezipped(t, fixture(t, "trial.xlsx"), `t="n"><v>4</v>`, `t="n"><v>4.125</v>`)
	set, report, err := table.ReadAs(t.Context(), strings.NewReader(book), schema, table.Format{Sheet: "Line 2"})
	readCase{want: "x y | 1 3 | 2 5 | 4.125 9"}.check(t, set, report, err)
}
