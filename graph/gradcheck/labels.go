package gradcheck

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// A formula for classes is often right only for some labels, and the data at hand may have other targets.

// comparedLabel returns the number that n tests y for, as in y == 1, or nil.
func comparedLabel(n *syntax.Node) *float64 {
	if n.Kind != syntax.Binary || n.Op != "==" && n.Op != "!=" {
		return nil
	}
	for i, side := range n.Args {
		label, err := strconv.ParseFloat(strings.ReplaceAll(n.Args[1-i].Text(), " ", ""), 64)
		if err == nil && side.Kind == syntax.Name && side.Op == "y" {
			return &label
		}
	}
	return nil
}

// hasFreeTargets reports whether a version's y is one column of plain numbers, which others may replace.
func (v *version) hasFreeTargets() bool {
	return v.data.Y != nil && v.data.Y.Shape()[1] == 1 && v.data.Classes == nil && !slices.Contains(v.model.Hides, "y")
}

func withTargets(d graph.Data, target func(row int, old float64) float64) graph.Data {
	d.Y = d.Y.Clone().(*tensor.Dense)
	for i, y := range d.Y.Float64s() {
		d.Y.Float64s()[i] = target(i, y)
	}
	return d
}

// withComparedLabels returns data that has each label that a typed loss tests y for, and a note. The note is
// empty if the data has them already. If the loss only tests y, there are no other targets.
func withComparedLabels(v *version) (d graph.Data, note string) {
	statements, _ := syntax.Parse(v.g.Spec.Loss)
	if !v.hasFreeTargets() || definition(statements, "y") >= 0 {
		return d, ""
	}
	var labels []float64
	uses := 0
	for _, s := range statements {
		syntax.Walk(s.Value, func(n *syntax.Node) {
			if label := comparedLabel(n); label != nil {
				labels = append(labels, *label)
			}
			uses += basic.OneIf(n.Kind == syntax.Name && n.Op == "y")
		})
	}
	onlyTests, targets := uses == len(labels), targetsOf(v.data)
	absent := slices.IndexFunc(labels, func(label float64) bool { return !slices.Contains(targets, label) })
	if absent < 0 || len(targets) < 2*(len(labels)+1) {
		return d, ""
	}
	note = fmt.Sprintf("The loss tests for y == %v, which no target is, so the check ", labels[absent])
	slices.Sort(labels)
	if labels = slices.Compact(labels); onlyTests && len(labels) == 1 {
		labels = append(labels, float64(basic.OneIf(labels[0] != 1)))
		slices.Sort(labels)
	}
	d = withTargets(v.data, func(row int, old float64) float64 {
		if row%2 == 1 && !onlyTests {
			return old
		}
		return labels[row/2%len(labels)]
	})
	var names []string
	for _, label := range labels {
		names = append(names, fmt.Sprint(label))
	}
	if onlyTests {
		return d, note + "is on labels of " + basic.List(names, "and") + "."
	}
	return d, note + "puts " + basic.List(names, "or") + " in half of the rows."
}

// tryOtherLabels says so in a report if the typed formulas that failed would pass on two classes.
func (s *subject) tryOtherLabels(ctx context.Context, settings Settings, failed *Report) {
	if settings.Hand+settings.Hessian == "" || failed.Misshapen || !s.given.hasFreeTargets() {
		return
	}
	for i, name := range []string{"±1", "0 and 1"} {
		low := float64(i - 1)
		labelled, err := newSubject(ctx, s.given.model, withTargets(s.given.data, func(row int, _ float64) float64 { return []float64{low, 1}[row%2] }))
		if err != nil {
			continue
		}
		labelled.terse = true
		r, err := labelled.check(ctx, settings)
		labelled.close()
		if err == nil && r.OK {
			failed.sayRightFor(name)
			return
		}
	}
}

// sayRightFor says that the failed formula is right for the given labels. Where there is a fix, that comes first.
func (r *Report) sayRightFor(labels string) {
	noun, wrong := "gradient", r
	if r.Hessian != nil && r.Diagnosis == r.Hessian.Diagnosis {
		noun, wrong = "Hessian", r.Hessian
	}
	sentence := fmt.Sprintf("The hand %s is right for labels of %s, but not for these targets: check it on data that has such labels.", noun, labels)
	if wrong.Fix == "" {
		wrong.Diagnosis, r.Diagnosis = sentence, sentence
	} else if !strings.Contains(wrong.Diagnosis, labels) {
		r.Notes = append(r.Notes, sentence)
	}
}
