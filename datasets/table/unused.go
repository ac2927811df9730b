package table

import "slices"

// unusedColumns are those left out, grouped by the reason.
type unusedColumns []unusedGroup

type unusedGroup struct {
	reason string
	names  []string
}

func (u *unusedColumns) add(c *column, reason string) {
	i := slices.IndexFunc(*u, func(g unusedGroup) bool { return g.reason == reason })
	if i < 0 {
		i, *u = len(*u), append(*u, unusedGroup{reason: reason})
	}
	(*u)[i].names = append((*u)[i].names, c.name)
}

func (g unusedGroup) String() string   { return list(g.names, quote) + ": " + g.reason }
func (u unusedColumns) String() string { return list(u, unusedGroup.String) }

func (u unusedColumns) describe(report *Report) {
	for _, g := range u {
		report.notef("Left out %s %s.", plural(len(g.names), "column"), g)
	}
}
