package table_test

import (
	"fmt"
	"testing"
)

func TestRowLabels(t *testing.T) {
	var cases []readCase
	for name, labels := range map[string][3]string{
		"pandas, sorted and filtered": {"", "17", "3"},
		"pandas, sampled":             {"", "17", "17"},
		"pandas, read back":           {"Unnamed: 0", "17", "3"},
		"pandas, reset":               {"index", "17", "3"},
		"pandas, sampled and reset":   {"index", "17", "17"},
		"pandas, reset twice":         {",level_0,index", "0,5,17", "1,2,3"},
		"pandas, two levels":          {",", "a,4", "a,4"},
		"R, resampled":                {`""`, `"148"`, `"148.1"`},
		"R, read by readr":            {"...1", "17", "3"},
		"a filtered sheet":            {"No.", "17", "3"},
	} {
		file := fmt.Sprintf("%s,x,y\n%s,1,2\n%s,3,4\n", labels[0], labels[1], labels[2])
		cases = append(cases, readCase{name: name, file: file, want: "x y | 1 2 | 3 4", note: ": row names"})
	}
	runCases(t, append(cases, []readCase{
		{name: "R's X", file: "X,y\n17,1\n3,2\n", want: "X y | 17 1 | 3 2", note: "looks like row numbers"},
		{name: "a measured X", file: "X,y\n1.5,1\n3,2\n", want: "X y | 1.5 1 | 3 2"},
		{name: "a price index", file: "index,y\n101.5,1\n103,2\n", want: "index y | 101.5 1 | 103 2"},
		{name: "unnamed after an id", file: "id,,y\n1,0.5,1\n2,0.7,2\n", want: "2 y | 0.5 1 | 0.7 2", note: "identifiers"},
		{name: "dates as numbers", file: "SaleDate,y\n20240115,1\n", want: "SaleDate y | 2.0240115e+07 1", note: "they are dates"},
		{name: "no date", file: "updated,candidate,y\n1,2,3\n", want: "updated candidate y | 1 2 3"},
	}...))
}
