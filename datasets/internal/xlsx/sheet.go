package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Rows calls visit with the cells of each row of a sheet, until it returns false.
// A row ends at its last cell, so it may have none.
func (b *Book) Rows(ctx context.Context, sheet string, visit func(cells []string) bool) (err error) {
	defer refusePanic(&err)
	// Only the stored value has every digit, and only the shown one tells a date or a
	// boolean from a number. excelize gives one or the other.
	stored, storedErr := b.file.Rows(sheet)
	shown, shownErr := b.file.Rows(sheet)
	if err := cmp.Or(storedErr, shownErr); err != nil {
		return fmt.Errorf("cannot read the sheet %q (%w): save it as CSV", sheet, err)
	}
	for rows, width := 1, 0; stored.Next() && shown.Next() && ctx.Err() == nil; rows++ {
		cells, storedErr := stored.Columns(excelize.Options{RawCellValue: true})
		texts, shownErr := shown.Columns()
		if err := cmp.Or(storedErr, shownErr); err != nil {
			return damaged(err)
		}
		if width = max(width, len(cells)); len(cells) > 0 && rows > maxCells/width {
			return fmt.Errorf("the sheet %q spans more than %d million cells by row %d: clear those outside the table, or save it as CSV", sheet, maxCells/1_000_000, rows)
		}
		for j, text := range texts[:min(len(texts), len(cells))] {
			cells[j] = cellText(cells[j], text)
		}
		if !visit(cells) {
			return nil
		}
	}
	if err := stored.Error(); err != nil {
		return damaged(err)
	}
	return ctx.Err()
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

// CSV returns a sheet from its first cell on, with every row as wide as the widest.
// Line breaks in a cell become spaces, so that each line has the number of its row.
func (b *Book) CSV(ctx context.Context, sheet string) ([]byte, error) {
	var (
		ragged      bytes.Buffer
		widths      []int
		widest, end int
	)
	writer := csv.NewWriter(&ragged)
	err := b.Rows(ctx, sheet, func(cells []string) bool {
		for j, cell := range cells {
			cells[j] = lineBreaks.Replace(cell)
		}
		_ = writer.Write(cells) // a Buffer cannot fail
		widths, widest = append(widths, max(1, len(cells))), max(widest, len(cells))
		if len(cells) > 0 {
			end = len(widths)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	writer.Flush()
	text, padding := make([]byte, 0, ragged.Len()), strings.Repeat(",", widest)+"\n"
	for _, width := range widths[:end] {
		line := ragged.Next(bytes.IndexByte(ragged.Bytes(), '\n') + 1)
		text = append(append(text, line[:len(line)-1]...), padding[width:]...)
	}
	return text, nil
}
