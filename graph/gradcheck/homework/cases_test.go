package homework_test

import (
	"encoding/json"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/descent/descent/graph/gradcheck/homework"
)

var folder = flag.String("cases", "", "a folder of other homework files, with their cases.json")

// A sample is a file with its run code. Real Python has confirmed its verdict, and that of each slip.
type sample struct {
	Name, File, Run string
	OK              bool
	Lines           []int
	Wrong           []struct {
		Old, New string
		Lines    []int
	}
}

func samples(t testing.TB) (all []sample) {
	t.Helper()
	if err := json.Unmarshal(read(t, "cases.json").Content, &all); err != nil {
		t.Fatal(err)
	}
	return all
}

func read(t testing.TB, name string) homework.File {
	t.Helper()
	if *folder != "" {
		file, err := homework.Read(filepath.Join(*folder, name))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	archive, err := txtar.ParseFile("testdata/samples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name })
	return homework.File{Name: name, Content: archive.Files[i].Data}
}

func TestSamples(t *testing.T) {
	slips, located, fixed := 0, 0, 0
	for _, s := range samples(t) {
		file := read(t, s.File)
		check := func(t *testing.T, f homework.File, ok bool, lines []int) {
			start := time.Now()
			report, err := homework.Check(t.Context(), f, homework.Settings{Run: s.Run})
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("%.2f s: %s\n%s", time.Since(start).Seconds(), report.Diagnosis, report.Fix)
			if report.OK != ok {
				t.Fatalf("the verdict is wrong:\n%v", report)
			}
			if ok {
				return
			}
			slips++
			if slices.ContainsFunc(report.Slips, func(s homework.Slip) bool { return slices.Contains(lines, s.Line) }) {
				located++
			} else {
				t.Logf("MISSED: the slip is in the lines %v", lines)
			}
			if report.Fix != "" {
				fixed++
				checkFix(t, f, s.Run, report)
			}
		}
		t.Run(s.Name, func(t *testing.T) { check(t, file, s.OK, s.Lines) })
		for _, slip := range s.Wrong {
			planted := homework.File{Name: s.File, Content: []byte(strings.Replace(string(file.Content), slip.Old, slip.New, 1))}
			t.Run(s.Name+"/slip", func(t *testing.T) { check(t, planted, false, slip.Lines) })
		}
	}
	t.Logf("of %d slips, %d were located and %d have a fix", slips, located, fixed)
	if located < slips {
		t.Errorf("only %d of %d slips were located", located, slips)
	}
}

// checkFix pastes a report's fixes into the file, and checks that with another seed.
func checkFix(t *testing.T, f homework.File, run string, report *homework.Report) {
	t.Helper()
	lines := strings.SplitAfter(strings.ReplaceAll(string(f.Content), "\r", ""), "\n")
	for _, slip := range slices.Backward(report.Slips) {
		start := max(0, slip.Line-1-strings.Count(slip.Statement, "\n"))
		rest := strings.Replace(strings.Join(lines[start:], ""), slip.Statement, slip.Fix, 1)
		lines = append(lines[:start], strings.SplitAfter(rest, "\n")...)
	}
	f.Content = []byte(strings.Join(lines, ""))
	if again, err := homework.Check(t.Context(), f, homework.Settings{Run: run, Seed: 99}); err != nil || !again.OK {
		t.Errorf("the fix does not pass: %v%v", again, err)
	}
}

// BenchmarkSamples checks each sample as it is, and with each slip.
func BenchmarkSamples(b *testing.B) {
	for _, s := range samples(b) {
		versions := map[string]homework.File{"as-written": read(b, s.File)}
		for i, slip := range s.Wrong {
			planted := strings.Replace(string(versions["as-written"].Content), slip.Old, slip.New, 1)
			versions["slip-"+strconv.Itoa(i+1)] = homework.File{Name: s.File, Content: []byte(planted)}
		}
		for _, name := range slices.Sorted(maps.Keys(versions)) {
			b.Run(s.Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					if _, err := homework.Check(b.Context(), versions[name], homework.Settings{Run: s.Run}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
