package table

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/descent/descent/graph/basic/message"
)

// binaryFormats are others that tables come in, by their first bytes.
var binaryFormats = []struct{ magic, name string }{
	{"ARROW1\x00", "Arrow or Feather"},
	{"\x89HDF", "HDF5"},
	{"\x93NUMPY", "a NumPy array"},
	{"SQLite format 3", "an SQLite database"},
	{"BZh91AY&SY", "compressed with bzip2"},
	{"\xfd7zXZ", "compressed with xz"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd"},
}

// textFormats are likewise known by their first lines.
var textFormats = []struct {
	start *regexp.Regexp
	name  string
}{
	{regexp.MustCompile(`(?i)^(\s|%.*\n)*@relation\s`), "ARFF"},
	// A label and index:value pairs, of which two tell it from a time of day.
	{regexp.MustCompile(`^(#.*\n)*([-+\d.]+( +\d+:\S+)?\s*\n)*[-+\d.,eE]+( qid:\d+)?([ \t]+(0|[1-9]\d*):[-+\d.eE]+){2}\s`), "LIBSVM"},
	{regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`), "JSON"},
	{regexp.MustCompile(`(?i)^\s*<(!doctype html|html|\?xml)`), "a web page or XML"},
}

// checkText refuses a file whose first lines show that it is not a delimited table.
func checkText(head []byte) error {
	if bytes.HasPrefix(head, []byte("PAR1")) && bytes.IndexByte(head, 0) >= 0 {
		return wrongFormat("Parquet")
	}
	if first, _, _ := bytes.Cut(head, newline); bytes.IndexByte(first, 0) >= 0 {
		return message.Errorf("the file is not text, or is UTF-16 without a byte-order mark: save it as CSV, or use Format.Encoding = utf-16le")
	}
	const mostBytes = 16 << 10 // more than ARFF's opening comments take; matching is slow
	for _, format := range textFormats {
		if format.start.Match(head[:min(len(head), mostBytes)]) {
			return wrongFormat(format.name)
		}
	}
	return nil
}

func wrongFormat(name string) error {
	return fmt.Errorf("the file is %s, not a table in plain text: save or extract it as CSV", name)
}
