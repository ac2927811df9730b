package study

import (
	"bytes"
	"embed"
	"fmt"
	html "html/template"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	text "text/template"

	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/train/chart"
)

//go:embed templates
var templates embed.FS

// A Report holds the findings of a study.
type Report struct {
	name      string // of its templates
	findings  any
	figures   map[string]chart.Figure
	headlines []string
}

func newReport(name string, findings any, figures map[string]chart.Figure) (*Report, error) {
	t, err := text.New(name+".txt").Funcs(functions).ParseFS(templates, "templates/"+name+".txt")
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	if err := t.Execute(&out, findings); err != nil {
		return nil, err
	}
	r := &Report{name: name, findings: findings, figures: figures}
	// A checkout on Windows may have changed the templates' line endings.
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(out.String(), "\r", ""), "\n\n") {
		r.headlines = append(r.headlines, strings.Join(strings.Fields(paragraph), " "))
	}
	return r, nil
}

// Headlines returns the main findings, each a sentence or two on one line.
func (r *Report) Headlines() []string { return slices.Clone(r.headlines) }

// Write puts report.html, which needs no other file, in the folder dir, and
// returns its path. Beside it go each figure as a PNG and the numbers as
// results.json. Each file is written atomically, and others are left alone.
func (r *Report) Write(dir string) (reportPath string, err error) {
	page, err := r.page()
	if err != nil {
		return "", err
	}
	results, err := resultsJSON(r.findings)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return "", fmt.Errorf("%w: choose another folder for the report", err)
	}
	reportPath = filepath.Join(dir, "report.html")
	files := map[string][]byte{reportPath: page, filepath.Join(dir, "results.json"): results}
	for name, figure := range r.figures {
		if files[filepath.Join(dir, name+".png")], err = figure.Encode(".png"); err != nil {
			return "", err
		}
	}
	return reportPath, writeAll(files)
}

// writeAll writes no file if it can tell that one of them would fail.
func writeAll(files map[string][]byte) error {
	paths := slices.Sorted(maps.Keys(files))
	for _, path := range paths {
		if err := atomicfile.Check(path); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := atomicfile.Write(path, files[path]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) page() ([]byte, error) {
	t, err := html.New("page.html").Funcs(functions).
		Funcs(html.FuncMap{"headlines": r.Headlines, "svg": r.svg}).
		ParseFS(templates, "templates/page.html", "templates/"+r.name+"*.html")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, r.findings)
	return out.Bytes(), err
}

// svg draws a figure for a place in the page, so many points wide.
func (r *Report) svg(name string, width float64) (html.HTML, error) {
	figure, ok := r.figures[name]
	if !ok {
		return "", fmt.Errorf("there is no figure named %q", name)
	}
	figure.Width = width
	picture, err := figure.Encode(".svg")
	_, element, _ := strings.Cut(string(picture), "<svg")
	return html.HTML("<svg" + element), err // chart has escaped the text
}
