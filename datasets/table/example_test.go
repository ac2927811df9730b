package table_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/descent/descent/datasets/table"
)

func ExampleRead() {
	const file = `Flats sold in May

id;town;area;price
17;Oslo;54,5;310.000,00 €
18;Bern;71;455.000,00 €
19;Oslo;;280.000,00 €
20;Oslo;38;240.000,00 €
`
	set, report, err := table.Read(context.Background(), strings.NewReader(file), table.Options{Target: "Price", Intercept: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Features(), set.X.Data(), set.Y.Data())
	fmt.Println(strings.Join(report.Notes, "\n"))
	// Output:
	// [town=Oslo area] [1 54.5 0 71 1 38] [310000 455000 240000]
	// Skipped 2 lines above the table.
	// Left out column "id": identifiers.
	// Left out 1 of 4 rows for a missing value in "area": line 6.
	// The baseline of "town" is "Bern".
}
