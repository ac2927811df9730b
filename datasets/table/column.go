package table

import (
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
)

// A column is one of a file's columns, and what its cells have shown so far.
type column struct {
	name     string
	position int             // in the file
	slot     int             // in the grid
	isText   bool            // its cells are words even if they look like numbers
	isTarget bool            // of a training file
	isPicked bool            // by [Options.Pick]
	trained  datasets.Column // what it was in the training file, unless this is that file

	numbers int // how many of its cells are numbers
	vocab   vocabulary
	uses    []usage // for each word of vocab

	// The rest concerns its numbers.
	clues              clues
	nonZeros, percents int           // the second are those of the first that have a percent sign
	paddedWidth        int           // the most digits that one with a leading zero has
	hasCodes           bool          // see [grid.holdsCodes]
	mark               byte          // the decimal one, or 0 if nothing shows it
	doubt              error         // why they cannot be trusted
	remarks            message.Notes // what to tell the user if they are used
}

type usage struct{ count, firstLine int }

// addWord counts a cell on the given line that holds the word v.
func (c *column) addWord(v value, line int) {
	if v.word() == len(c.uses) {
		c.uses = append(c.uses, usage{firstLine: line})
	}
	c.uses[v.word()].count++
}

// wordsWhere returns the words that pass a test, and how many cells hold them.
func (c *column) wordsWhere(test func(string) bool) (words []string, cells int) {
	for i, use := range c.uses {
		if word := c.vocab.words[i]; test(word) {
			words, cells = append(words, word), cells+use.count
		}
	}
	return words, cells
}

// written returns the words other than blanks, and how many cells hold them.
func (c *column) written() (words []string, cells int) {
	return c.wordsWhere(func(word string) bool { return !isBlank(word) })
}

func (c *column) mostlyNumbers() bool {
	_, cells := c.written()
	return c.numbers > 0 && c.numbers >= cells
}

// usage returns that of one of the column's words.
func (c *column) usage(word string) usage { return c.uses[c.vocab.values[word].word()] }

func (c *column) errorAt(line int, format string, args ...any) error {
	return message.Errorf("line %d, column %s: %v", line, quote(c.name), message.New(format, args...))
}

func (c *column) remarkf(format string, args ...any) {
	remark := message.New(format, args...)
	if !slices.ContainsFunc(c.remarks, func(made message.Text) bool { return made.String() == remark.String() }) {
		c.remarks = append(c.remarks, remark)
	}
}
