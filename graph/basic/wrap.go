package basic

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// LineWidth is the number of characters that a line of text should fit in.
const LineWidth = 80

// Wrap breaks text into lines of [LineWidth], indented to follow the prefix.
// It never breaks a word.
func Wrap(prefix, text string) string {
	var b strings.Builder
	b.WriteString(prefix)
	indent := utf8.RuneCountInString(prefix)
	column := indent
	for i, word := range strings.Fields(text) {
		length := utf8.RuneCountInString(word)
		switch {
		case i == 0:
		case column+1+length > LineWidth:
			b.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		default:
			b.WriteByte(' ')
			column++
		}
		b.WriteString(word)
		column += length
	}
	return b.String()
}

// List joins items as a sentence does: "a, b and c", if the conjunction is "and".
func List(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// ListSome is like [List] with "and", but counts the words beyond the first few.
func ListSome(words []string) string {
	const most = 6
	if len(words) > most {
		words = append(words[:most:most], strconv.Itoa(len(words)-most)+" more")
	}
	return List(words, "and")
}
