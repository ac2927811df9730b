package table

import (
	"fmt"
	"strconv"
	"strings"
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
}

func (r *Report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// list joins the first few items, each spelled by spell.
func list[T any](items []T, spell func(T) string) string {
	const most = 5
	words := make([]string, min(len(items), most))
	for i := range words {
		words[i] = spell(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(items)-most)
	}
	return strings.Join(words, ", ")
}

// lineList returns "line 3" or "lines 3, 8".
func lineList(lines []int) string {
	return plural(len(lines), "line") + " " + list(lines, strconv.Itoa)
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
