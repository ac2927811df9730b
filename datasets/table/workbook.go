package table

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/descent/descent/datasets/internal/number"
	"github.com/descent/descent/datasets/internal/xlsx"
	"github.com/descent/descent/graph/basic/message"
)

// These are the first bytes of an .xlsx workbook, as of any zip archive, and of an .xls one.
const zipMagic, oldExcelMagic = "PK\x03\x04", "\xd0\xcf\x11\xe0"

// openSheet returns a sheet of the workbook in r, as the text that it would be in a CSV file.
func openSheet(ctx context.Context, r io.Reader, f Format, report *draft) (*stream, error) {
	book, err := xlsx.Open(ctx, r)
	switch {
	case errors.Is(err, xlsx.ErrOtherZip):
		return nil, wrongFormat("a zip archive, or a workbook other than .xlsx")
	case err != nil:
		return nil, err
	case f.Decimal == ',':
		return nil, message.Errorf("a workbook's numbers have no decimal mark to choose: leave out Format.Decimal, and convert any that are stored as text")
	}
	var sheet string
	if f.Sheet != "" {
		sheet, err = namedSheet(book, f.Sheet)
	} else {
		sheet, err = defaultSheet(ctx, book, report)
	}
	if err != nil {
		return nil, err
	}
	text, err := book.CSV(ctx, sheet)
	if err == nil && len(text) == 0 {
		err = message.Errorf("the sheet %s is empty: choose another with Format.Sheet", quote(sheet))
	}
	return &stream{ctx: ctx, r: bytes.NewReader(text), line: 1, isSheet: true}, err
}

func namedSheet(book *xlsx.Book, name string) (string, error) {
	sheets := book.Sheets()
	if i := slices.IndexFunc(sheets, func(sheet string) bool { return strings.EqualFold(clean([]byte(sheet)), clean([]byte(name))) }); i >= 0 {
		return sheets[i], nil
	}
	return "", message.Errorf("no sheet is named %s: give Format.Sheet one of %s", quote(name), listAll(sheets))
}

// defaultSheet returns the first visible sheet that holds a table of numbers, as a
// cover or a page of notes does not, or else the first that holds anything.
func defaultSheet(ctx context.Context, book *xlsx.Book, report *draft) (string, error) {
	const leastNumbers = 2
	var filled, tables []string
	for _, sheet := range slices.DeleteFunc(book.Sheets(), book.Hidden) {
		rows, numbers := 0, 0
		err := book.Rows(ctx, sheet, func(cells []string) bool {
			for _, cell := range cells {
				if number.Is([]byte(cell)) {
					numbers++
				}
			}
			rows += min(len(cells), 1)
			return rows < sampleLines && (rows < 2 || numbers < leastNumbers)
		})
		if err != nil && len(tables) == 0 {
			return "", err
		}
		if rows > 0 || err != nil {
			filled = append(filled, sheet)
		}
		// A long sheet without numbers is a table of categories.
		if rows == sampleLines || rows >= 2 && numbers >= leastNumbers {
			tables = append(tables, sheet)
		}
	}
	if len(filled) == 0 {
		return "", message.Errorf("no visible sheet holds anything: check the workbook, or give Format.Sheet one of %s", listAll(book.Sheets()))
	}
	chosen := append(tables, filled...)[0]
	if others := slices.DeleteFunc(filled, func(sheet string) bool { return sheet == chosen }); len(others) > 0 {
		report.notes.Add("Read the sheet %s. The workbook also has %s: choose with Format.Sheet.", quote(chosen), list(others, quote))
	}
	return chosen, nil
}

// listAll is like list, for names of which the user must see every one.
func listAll(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }
