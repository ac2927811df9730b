package formula

import (
	"slices"

	"github.com/descent/descent/graph/internal/syntax"
)

// Values reads definitions that are split by ; or , as in "x = [-1.2, 1], s = 3". It
// returns the numbers of each, row by row. The error is an [*Error].
func Values(text string) (values map[string][]float64, err error) {
	defer syntax.Recover(&err)
	statements, err := syntax.Parse(syntax.Semicolons(text))
	if err != nil {
		return nil, err
	}
	for _, s := range statements {
		if s.Target == nil || s.Target.Kind != syntax.Name || s.Op != "=" {
			return nil, s.Errorf("give each value a name, as in x = [-1.2, 1]; s = 3")
		}
	}
	if _, err := resolve(statements, nil); err != nil {
		return nil, err
	}
	s := newScope(language)
	in, _ := s.interpret(statements)
	values = map[string][]float64{}
	for _, name := range in.defined {
		e := s.array(in.names[name].expr)
		s.checkRoom(e, false)
		values[name] = slices.Clone(new(calculator).run(e, nil))
	}
	return values, nil
}
