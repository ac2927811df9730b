package table_test

import (
	"fmt"
	"testing"

	"github.com/descent/descent/datasets/table"
)

func TestThePositiveClassIsTheSecond(t *testing.T) {
	var cases []readCase
	for _, pair := range [][2]string{{"no", "Yes"}, {"false", "TRUE"}, {"-", "+"}, {"control", "case"}, {"NotFraud", "Fraud"}, {"not spam", "junk"}, {"Normal", "Tumour"}} {
		file := fmt.Sprintf("x,y\n1,%s\n2,%s\n3,%[1]s\n4,%[2]s\n", pair[1], pair[0])
		cases = append(cases, readCase{name: pair[1], file: file, options: table.Options{Labels: true}, want: "x y | 1 1 | 2 0 | 3 1 | 4 0"})
	}
	runCases(t, cases)
}
