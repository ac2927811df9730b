package table

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/basic/message"
)

// A Report tells what reading did that the data alone does not show.
type Report struct {
	// Notes are short sentences for the user: which lines, columns and rows
	// were left out and why, and which levels are baselines.
	Notes []string
	// Rows counts the file's rows of data, used or not.
	// Titles, headers, totals, blank lines and empty rows at the end are not data.
	Rows int
	// Skipped lists the rows that are not in the set, in order, counted from 0.
	Skipped []int
	// TargetIgnored says that a file to predict for has a faulty target, so that
	// it should not be scored. [Scan] may have given out targets before the fault.
	TargetIgnored bool
}

// A draft is a Report whose notes are not yet worded.
type draft struct {
	Report
	notes message.Notes
}

// in returns the Report, in the wording that ctx carries.
func (d draft) in(ctx context.Context) Report {
	d.Notes = d.notes.In(ctx)
	return d.Report
}

// mostListed is how many items a message names.
const mostListed = 5

// list joins the first few items, each spelled by spell.
func list[T any](items []T, spell func(T) string) string { return listSome(items, len(items), spell) }

// listSome is list for items that are the first of a greater total.
func listSome[T any](items []T, total int, spell func(T) string) string {
	words := make([]string, min(len(items), mostListed))
	for i := range words {
		words[i] = spell(items[i])
	}
	if total > len(words) {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), total-len(words))
	}
	return strings.Join(words, ", ")
}

// listTexts is list for items whose spelling may name a setting.
func listTexts[T any](items []T, spell func(T) message.Text) message.Text {
	texts := make([]message.Text, min(len(items), mostListed))
	for i := range texts {
		texts[i] = spell(items[i])
	}
	if len(items) > len(texts) {
		return message.New("%v and %d more", message.Join(texts, ", "), len(items)-len(texts))
	}
	return message.Join(texts, ", ")
}

// A lineList counts lines, and remembers as many as a message names.
type lineList struct {
	count int
	first []int
}

func (l *lineList) add(line int) { l.join(lineList{1, []int{line}}) }

func (l *lineList) join(later lineList) {
	l.count += later.count
	l.first = append(l.first, later.first[:min(len(later.first), mostListed-len(l.first))]...)
}

// String returns "line 3" or "lines 3, 8".
func (l lineList) String() string {
	return plural(l.count, "line") + " " + listSome(l.first, l.count, strconv.Itoa)
}

// count returns "1 row" or "2 rows".
func count(n int, noun string) string { return strconv.Itoa(n) + " " + plural(n, noun) }

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// quote shows text from the file in a message, cut short if it is long.
func quote(text string) string {
	const most = 40
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return `"` + text + `"`
}
