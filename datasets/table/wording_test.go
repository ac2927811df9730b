package table_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph/basic/message"
)

// inFlags returns a context that words settings as a command would.
func inFlags(t *testing.T) context.Context {
	return message.WithWording(t.Context(), strings.NewReplacer("Options.", "--", "Format.", "--").Replace)
}

func TestAWordingChangesTheCureOfANoteAndNotTheColumn(t *testing.T) {
	for file, want := range map[string]string{
		"Options.Drop,y\n1,1\n,2\n3,3\n,4\n5,5\n":                `The gaps are in "Options.Drop" (2 rows): use --Missing = Fill to keep those rows, or put a column in --Drop.`,
		"Options.Drop,x,y\n1.5,4,1\n,2,2\n,7,3\n,1,4\n2.5,3,5\n": `Left out column "Options.Drop": mostly missing (--Missing = Fill or --Features would keep that).`,
	} {
		_, report, err := table.Read(inFlags(t), strings.NewReader(file), table.Options{})
		if err != nil || !slices.Contains(report.Notes, want) {
			t.Errorf("got the notes %q and error %v, want %q", report.Notes, err, want)
		}
	}
}

func TestAWordingChangesTheCureOfAnErrorAndNotTheColumn(t *testing.T) {
	const file = "Options.Drop,y\n1,1\n5,2\nFormat.NA,3\n2,4\n"
	for want, o := range map[string]table.Options{
		`line 4, column "Options.Drop": "Format.NA" is not a number: correct it, or list it in --NA if it means no value, or put the column in --Categorical or --Drop`: {},
		`"Options.Drop" is the target, so it cannot be in --Drop`:                 {Target: "1", Drop: []string{"1"}},
		`--Drop: no column is named "Options.Drip"; did you mean "Options.Drop"?`: {Drop: []string{"Options.Drip"}},
	} {
		_, _, err := table.Read(t.Context(), strings.NewReader(file), o)
		if err == nil {
			t.Fatalf("got no error, want %q", want)
		}
		if got := message.ErrorIn(inFlags(t), err); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestScanWordsTheErrorInsideANote(t *testing.T) {
	set, _, err := table.Read(t.Context(), strings.NewReader("x,Options.Drop\n4,1\n2,2\n"), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const want = `Ignored the target (line 3, column "Options.Drop": "lost" is not a number: correct it, or list it in --NA if it means no value).`
	_, report, err := scan(inFlags(t), "x,Options.Drop\n4,1\n2,lost\n", set.Schema, table.ScanOptions{})
	if err != nil || !slices.Contains(report.Notes, want) {
		t.Errorf("got the notes %q and error %v, want %q", report.Notes, err, want)
	}
}
