package homework

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/descent/descent/graph/internal/syntax"
)

// The most bytes that a file may have, and the most of them that may be code.
const (
	MaxFile = 64 << 20
	MaxCode = 1 << 20
)

// A File is Python, or a notebook if its name ends in .ipynb.
type File struct {
	Name    string
	Content []byte
}

// IsFile reports whether a name is that of a Python file or a notebook.
func IsFile(name string) bool {
	return isNotebook(name) || strings.EqualFold(filepath.Ext(name), ".py")
}

func isNotebook(name string) bool { return strings.EqualFold(filepath.Ext(name), ".ipynb") }

// Read reads a file, or enough of it to show that it is past [MaxFile].
func Read(name string) (File, error) {
	f, err := os.Open(name)
	if err != nil {
		return File{Name: name}, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, MaxFile+1))
	return File{name, content}, err
}

// A Position is a place in a file, or in the code that is run.
type Position struct {
	File string // "the run code", if it is in that
	Line int    // in the file, from 1
	Cell int    // of a notebook, from 1; otherwise 0

	lineInCell int
}

const runCode = "the run code"

// String returns the position as a user would look for it.
func (p Position) String() string {
	if p.Cell > 0 {
		return fmt.Sprintf("%s, cell %d, line %d", p.File, p.Cell, p.lineInCell)
	}
	return fmt.Sprintf("%s, line %d", p.File, p.Line)
}

// A source is code, and the position of each of its lines.
type source struct {
	code  string
	lines []Position
}

func (s source) position(offset int) Position { return s.lines[strings.Count(s.code[:offset], "\n")] }

func plain(name, text string) source {
	s := source{code: strings.NewReplacer("\r\n", "\n", "\r", "\n", "\f", "").Replace(text)}
	for i := range strings.Count(s.code, "\n") + 1 {
		s.lines = append(s.lines, Position{File: name, Line: i + 1})
	}
	return s
}

func (f File) source() (s source, err error) {
	if len(f.Content) > MaxFile {
		return s, fmt.Errorf("the file is past the limit of %d MB: check that it is the right one", MaxFile>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), f.Content)
	switch {
	case err != nil || bytes.IndexByte(text, 0) >= 0:
		return s, errors.New("the file is not text: save it as Python, in UTF-8")
	case isNotebook(f.Name):
		s, err = notebook(f.Name, text)
	default:
		s.code = string(text)
	}
	if len(s.code) > MaxCode {
		return s, fmt.Errorf("the code is past the limit of %d MB: keep only the functions to check", MaxCode>>20)
	}
	if !isNotebook(f.Name) {
		s = plain(f.Name, s.code)
	}
	return s, err
}

// dedented takes off the indentation that a command line gives to code: that of all its
// lines, and then any more of those after the first.
func dedented(code string) string {
	lines := strings.Split(code, "\n")
	dedent(lines)
	if !strings.HasSuffix(strings.TrimSpace(lines[0]), ":") {
		dedent(lines[1:])
	}
	return strings.Join(lines, "\n")
}

func dedent(lines []string) {
	margin := MaxCode
	for _, line := range lines {
		if text := strings.TrimLeft(line, " \t"); text != "" {
			margin = min(margin, len(line)-len(text))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(margin, len(line)):]
	}
}

// magic matches a line that is for the notebook, and not for Python.
var magic = regexp.MustCompile(`^\s*(%+[a-z]|![^=])|^[\w.]+\?+$`)

// notebook returns the code cells, one after another.
func notebook(name string, text []byte) (s source, err error) {
	var book struct {
		Cells []struct {
			Type   string          `json:"cell_type"`
			Source json.RawMessage `json:"source"`
		}
	}
	if err := json.Unmarshal(text, &book); err != nil || book.Cells == nil {
		return s, errors.New("the file is not a whole notebook: save it again from Jupyter, or export it as .py")
	}
	at := Position{File: name, Line: 1}
	seek := func(raw []byte) { // moves on to where raw is in the file
		skipped := max(0, bytes.Index(text, raw))
		at.Line, text = at.Line+bytes.Count(text[:skipped], []byte("\n")), text[skipped:]
	}
	var lines []string
	for i, cell := range book.Cells {
		seek(cell.Source)
		var pieces []json.RawMessage
		if json.Unmarshal(cell.Source, &pieces) != nil { // it may be one string
			pieces = []json.RawMessage{cell.Source}
		}
		at.Cell, at.lineInCell = i+1, 0
		for _, raw := range pieces {
			seek(raw)
			text = text[min(len(raw), len(text)):]
			var piece string
			if json.Unmarshal(raw, &piece) != nil || cell.Type != "code" {
				continue
			}
			for line := range strings.Lines(piece) {
				if line = strings.TrimRight(line, "\r\n"); magic.MatchString(line) {
					line = ""
				}
				at.lineInCell++
				lines, s.lines = append(lines, line), append(s.lines, at)
			}
		}
	}
	s.code, s.lines = strings.Join(lines, "\n")+"\n", append(s.lines, at, at)
	return s, nil
}

// caret returns the line that an offset is in, and under it a caret at the offset.
func caret(code string, offset int) string {
	start := strings.LastIndexByte(code[:offset], '\n') + 1
	start += len(code[start:offset]) - len(strings.TrimLeft(code[start:offset], " \t"))
	return strings.TrimPrefix((&syntax.Error{Formula: code[start:], Offset: offset - start}).Error(), "\n")
}
