package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck/homework"
)

// A console is what a command has of the outside world. Results go to out, and
// progress and notes to standard error.
type console struct {
	context.Context
	out *bufio.Writer // it keeps a write's error for the last Flush
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.out, format, args...) }

// Write lets a long result be cut short by Ctrl-C.
func (c *console) Write(p []byte) (int, error) {
	if err := c.Err(); err != nil {
		return 0, err
	}
	return c.out.Write(p)
}

// table prints aligned columns.
func (c *console) table(rows [][]string) {
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = printable(cell)
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	_ = w.Flush()
}

func (c *console) json(v any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

func (c *console) note(notes ...string) {
	_ = c.out.Flush() // keep the order on a terminal
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, basic.Wrap("note: ", printable(note)))
	}
}

// complain prints an error: wrapped for a person, and on one line for a script.
func (c *console) complain(err error) {
	switch text := message.ErrorIn(c, err); {
	case errors.As(err, new(*formula.Error)): // its lines are laid out around a caret
		fmt.Fprintln(os.Stderr, "descent:", text)
	case errors.As(err, new(*homework.Error)):
		fmt.Fprintln(os.Stderr, "descent:", printableLines(text))
	case onTerminal():
		fmt.Fprintln(os.Stderr, basic.Wrap("descent: ", printable(text)))
	default:
		fmt.Fprintln(os.Stderr, "descent:", printable(text))
	}
}

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// printable keeps names from a file from acting on the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// printableLines is like printable, but keeps the ends of lines.
func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return strings.Join(lines, "\n")
}

// short formats a number for a table.
func short(x float64) string { return digits(x, 6) }

func digits(x float64, count int) string {
	if math.IsNaN(x) {
		return "-"
	}
	return strconv.FormatFloat(x, 'g', count, 64)
}

// A number is null in JSON unless it is finite.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if x := float64(n); math.IsNaN(x) || math.IsInf(x, 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// A progress bar appears on a terminal once its job proves slow enough to need one.
type progress struct {
	label string
	start time.Time
	bar   *progressbar.ProgressBar
}

func newProgress(label string) *progress { return &progress{label: label, start: time.Now()} }

// set takes a negative total for one that is unknown.
func (p *progress) set(done, total int64) {
	if p.bar == nil {
		if time.Since(p.start) < 200*time.Millisecond || !onTerminal() {
			return
		}
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(p.label),
			progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	if total != p.bar.GetMax64() {
		p.bar.ChangeMax64(total)
	}
	_ = p.bar.Set64(done)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
		fmt.Fprint(os.Stderr, "\r\x1b[K") // the terminal may have echoed a ^C beyond the bar
	}
}
