package table

import (
	"slices"

	"github.com/descent/descent/graph/basic/message"
)

// unusedColumns are those left out, grouped by the reason.
type unusedColumns []unusedGroup

type unusedGroup struct {
	reason message.Text
	names  []string
}

func (u *unusedColumns) add(c *column, reason message.Text) {
	i := slices.IndexFunc(*u, func(g unusedGroup) bool { return g.reason.String() == reason.String() })
	if i < 0 {
		i, *u = len(*u), append(*u, unusedGroup{reason: reason})
	}
	(*u)[i].names = append((*u)[i].names, c.name)
}

func (g unusedGroup) text() message.Text {
	return message.New("%s: %v", list(g.names, quote), g.reason)
}

func (u unusedColumns) describe(report *draft) {
	for _, g := range u {
		report.notes.Add("Left out %s %v.", plural(len(g.names), "column"), g.text())
	}
}
