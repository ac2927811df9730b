package datasets

import (
	"encoding/csv"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/descent/descent/datasets/internal/label"
	"github.com/descent/descent/graph/basic"
)

// WriteCSV writes a header and the rows of s, with the target last. Numbers
// keep every digit, and a target with levels is written as its labels.
func (s *Set) WriteCSV(w io.Writer) error {
	if s.Targets() != 1 || s.Weights != nil {
		return errors.New("only a set with one target and no weights can be written as CSV")
	}
	if _, err := io.WriteString(w, textRecord(append(s.Features(), s.Target.Name)...)); err != nil {
		return err
	}
	labels := make([]string, len(s.Target.Levels))
	for i, level := range s.Target.Levels {
		labels[i] = textRecord(level)
	}

	// Spelling numbers is the slow part, so all cores do it, a batch at a time.
	x, y, d := s.X.Float64s(), s.Y.Float64s(), s.Cols()
	const batchChunks = 16
	texts := make([][]byte, batchChunks)
	for len(y) > 0 {
		rows := min(len(y), len(texts)*chunkRows)
		basic.InChunks(rows, chunkRows, func(lo, hi int) {
			text := texts[lo/chunkRows][:0]
			for i := lo; i < hi; i++ {
				for _, v := range x[i*d : (i+1)*d] {
					text = append(label.AppendNumber(text, v), ',')
				}
				if len(labels) > 0 {
					text = append(text, labels[int(y[i])]...)
				} else {
					text = append(label.AppendNumber(text, y[i]), '\n')
				}
			}
			texts[lo/chunkRows] = text
		})
		for _, text := range texts[:basic.CeilDiv(rows, chunkRows)] {
			if _, err := w.Write(text); err != nil {
				return err
			}
		}
		x, y = x[rows*d:], y[rows:]
	}
	return nil
}

// textRecord returns cells as one line of CSV that a spreadsheet shows as text.
func textRecord(cells ...string) string {
	for i, cell := range cells {
		cells[i] = SpreadsheetText(cell)
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // a Builder cannot fail
	return line.String()
}

// SpreadsheetText puts an apostrophe before s if a spreadsheet would otherwise
// run it as a formula. Numbers such as -1 stay as they are.
func SpreadsheetText(s string) string {
	if strings.IndexAny(strings.TrimLeft(s, " "), "=+-@\t\r") != 0 {
		return s
	}
	if v, err := strconv.ParseFloat(s, 64); err == nil && basic.Finite(v) {
		return s
	}
	return "'" + s
}
