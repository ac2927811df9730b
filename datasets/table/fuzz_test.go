package table_test

import (
	"strings"
	"testing"

	"github.com/descent/descent/datasets/table"
)

// FuzzRead checks that any file gives a one-line error or a sound set.
func FuzzRead(f *testing.F) {
	for _, c := range sameTable {
		f.Add(c.file, uint8(0))
	}
	f.Add("id,town,d,y\n1,Oslo,2024-01-01,no\n2,Bern,2024-01-02,yes\n3,Oslo,,NA\n4,7,1,no\n", uint8(3))
	f.Add("g x y\n\"p \\\"q\\\"\" (1) 2\nNA - 3\nNA 2 4\n", uint8(129))
	f.Fuzz(func(t *testing.T, file string, flags uint8) {
		o := table.Options{Intercept: flags&1 != 0, Labels: flags&2 != 0}
		o.Header, o.Decimal = table.Header(flags>>2&3%3), []rune{0, 0, '.', ','}[flags>>4&3]
		if flags&64 != 0 {
			o.Categorical = []string{"1"}
		}
		if flags&128 != 0 {
			o.Missing, o.NA = table.Fill, []string{"2", "a"}
		}
		schema := townSchema
		set, report, err := table.Read(t.Context(), strings.NewReader(file), o)
		switch {
		case err != nil && strings.Contains(err.Error(), "\n"):
			t.Fatalf("the error %q is not one line", err)
		case err != nil:
		case set.Check() != nil:
			t.Fatal(set.Check())
		case set.Schema.Check() != nil:
			t.Fatal(set.Schema.Check())
		case set.Rows()+len(report.Skipped) != report.Rows:
			t.Fatalf("%d rows kept and %d skipped, out of %d", set.Rows(), len(report.Skipped), report.Rows)
		default:
			schema = set.Schema
		}
		checkScan(t, file, schema, table.ScanOptions{Format: o.Format, MaxRows: 2})
		if set, report, _ = table.ReadInputs(t.Context(), strings.NewReader(file), schema, o.Format); set != nil && set.Rows()+len(report.Skipped) != report.Rows {
			t.Fatalf("%d inputs kept and %d skipped, out of %d", set.Rows(), len(report.Skipped), report.Rows)
		}
	})
}
