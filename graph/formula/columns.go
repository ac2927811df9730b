package formula

import (
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/syntax"
)

// Columns declares columns of the data that a loss may use by name, in their own units. Those
// that it uses are left out of X. A name that is built in, declared or assigned keeps its meaning,
// so such a column needs backticks. The target, which may be empty, is the name of y's column.
func Columns(target string, names ...string) Declaration {
	return func(s *graph.Spec) { s.Target, s.Columns = target, names }
}

// Needs says what a loss takes from the data.
type Needs struct {
	Features, Target bool     // it uses X or its size d; it uses y or the classes
	Columns          []string // the names that must be those of columns
}

// NeedsOf reads a loss before any data is known.
func NeedsOf(loss string, declarations ...Declaration) (Needs, error) {
	spec := newSpec(loss, declarations)
	spec.Target, spec.Columns = "", unknownNames(spec)
	t, err := parseLoss(spec)
	columns := each(spec.Columns, unquoted)
	slices.Sort(columns)
	return Needs{t.usesFeatures(), t.uses(classNames) || t.uses([]string{"y"}), slices.Compact(columns)}, err
}

func (t typedLoss) usesFeatures() bool { return t.uses([]string{"X", "d", "penalised", "penalized"}) }

// keepNamed cuts the target and the columns of a spec down to those that its text names, as it spells them.
func keepNamed(spec *graph.Spec) {
	target, columns := spec.Target, spec.Columns
	spec.Target, spec.Columns = "", nil
	for _, name := range unknownNames(*spec) {
		if unquoted(name) == target && spec.Target == "" {
			spec.Target = name
		} else if slices.Contains(columns, unquoted(name)) {
			spec.Columns = append(spec.Columns, name)
		}
	}
}

// unknownNames returns those that a spec's text uses and nothing defines. A fault in the text leaves none,
// and is reported when that is parsed again.
func unknownNames(spec graph.Spec) (names []string) {
	variables, variablesErr := variablesOf(spec)
	statements, err := syntax.Parse(spec.Loss)
	if variablesErr != nil || err != nil {
		return nil
	}
	if prediction, err := syntax.Parse(spec.Predict); spec.Predict != "" && err == nil {
		statements = append(statements, prediction...)
	}
	known := slices.Concat(dataNames, classNames, each(variables, func(v variable) string { return v.name }))
	for _, n := range freeNames(statements) {
		if !slices.Contains(known, n.Op) && !slices.Contains(known, aliases[n.Op]) {
			names = append(names, n.Op)
		}
	}
	return names
}
