// Package xlsx turns the sheets of an Excel workbook into CSV text.
package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook is held in memory, so these limits are far below those of a text file.
const (
	maxBytes = 512 << 20   // unzipped
	maxCells = 100_000_000 // rows × columns of a sheet, filled or not
)

// ErrOtherZip is the error for a zip archive that is no .xlsx workbook.
var ErrOtherZip = errors.New("the archive is not an .xlsx workbook")

var errTooLarge = fmt.Errorf("the workbook holds more than %d MiB when unzipped: save the sheet as CSV", maxBytes>>20)

// A Book is an open workbook. It needs no closing.
type Book struct{ file *excelize.File }

// Open reads the workbook that is all of r.
func Open(ctx context.Context, r io.Reader) (_ *Book, err error) {
	defer refusePanic(&err)
	zipped, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the workbook: %w", err)
	}
	if err := check(ctx, zipped); err != nil {
		return nil, err
	}
	// With equal limits, excelize makes no temporary files.
	file, err := excelize.OpenReader(bytes.NewReader(zipped), excelize.Options{UnzipSizeLimit: maxBytes, UnzipXMLSizeLimit: maxBytes})
	if err != nil {
		return nil, damaged(err)
	}
	simplifyFormats(file)
	return &Book{file}, nil
}

// Sheets returns the names of all the sheets, in order.
func (b *Book) Sheets() []string { return b.file.GetSheetList() }

// Hidden reports whether a sheet is hidden.
func (b *Book) Hidden(sheet string) bool {
	visible, err := b.file.GetSheetVisible(sheet)
	return !visible && err == nil // reading the sheet will meet the same error
}

// check refuses an archive that is too large, of another kind, or damaged.
func check(ctx context.Context, zipped []byte) error {
	if len(zipped) > maxBytes {
		return errTooLarge
	}
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return damaged(err)
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return isNamed(part, "xl/workbook*.xml") }) {
		return ErrOtherZip
	}
	room := uint64(maxBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return errTooLarge
		}
		room -= part.UncompressedSize64
	}
	for _, part := range archive.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := checkPart(part, zipped); err != nil {
			return damaged(err)
		}
	}
	return nil
}

// checkPart reads a part to its end. excelize ignores a wrong checksum, and takes
// a fault in a sheet's XML for the end of its rows.
func checkPart(part *zip.File, zipped []byte) error {
	// No checksum covers a part's name in the directory, but it also stands before the data.
	if start, err := part.DataOffset(); err == nil && bytes.LastIndex(zipped[:start], []byte(part.Name)) < 0 {
		return zip.ErrFormat
	}
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	if !isNamed(part, "xl/worksheets/*.xml") {
		_, err = io.Copy(io.Discard, r)
		return err
	}
	for tokens := xml.NewDecoder(r); err == nil; {
		_, err = tokens.Token()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func isNamed(part *zip.File, pattern string) bool {
	matches, _ := path.Match(pattern, strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")))
	return matches
}

func damaged(cause any) error {
	return fmt.Errorf("the workbook is damaged or cut short (%v): get a fresh copy, or save the sheet as CSV", cause)
}

// refusePanic is deferred around calls of excelize, which trusts some of what a file says.
func refusePanic(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}
