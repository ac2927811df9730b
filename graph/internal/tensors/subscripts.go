package tensors

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
)

// ParseSubscripts reads those of numpy.einsum, for operands with the given numbers of axes. It
// returns a label for each axis of each operand and of the result. A letter is its own label, and
// the axes that "..." stands for have -1 for the last, -2 for the one before, and so on.
func ParseSubscripts(subscripts string, ranks []int) (labels [][]int, result []int, err error) {
	inputs, output, explicit := strings.Cut(strings.ReplaceAll(subscripts, " ", ""), "->")
	terms := strings.Split(inputs, ",")
	if len(terms) != len(ranks) {
		return nil, nil, fmt.Errorf("write subscripts for each of the %d arrays, with commas between them", len(ranks))
	}
	mostDots := 0
	for i, term := range terms {
		dots := ranks[i] - len(strings.Replace(term, "...", "", 1))
		own, ok := labelsOf(term, max(0, dots))
		if !ok || len(own) != ranks[i] {
			return nil, nil, fmt.Errorf("write a letter for each of the %d axes of array %d, or ... for some", ranks[i], i+1)
		}
		labels, mostDots = append(labels, own), max(mostDots, dots)
	}
	if !explicit {
		once := slices.DeleteFunc([]rune(inputs), func(r rune) bool { return !isLetter(r) || strings.Count(inputs, string(r)) > 1 })
		output = "..." + string(slices.Sorted(slices.Values(once)))
	}
	result, ok := labelsOf(output, mostDots)
	for i, label := range result {
		ok = ok && slices.Index(result, label) == i && slices.Contains(slices.Concat(labels...), label)
	}
	if !ok || mostDots > 0 && !strings.Contains(output, "...") {
		return nil, nil, errors.New("after ->, write only letters that the arrays have, each once, and ... if they have that")
	}
	return labels, result, nil
}

// labelsOf reads one term, in which "..." stands for so many axes.
func labelsOf(term string, dots int) (labels []int, ok bool) {
	for _, r := range strings.Replace(term, "...", ",", 1) {
		switch {
		case r == ',' && !strings.Contains(term, ","):
			labels = append(labels, basic.Range(-dots, 0)...)
		case isLetter(r):
			labels = append(labels, int(r))
		default:
			return nil, false
		}
	}
	return labels, true
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
