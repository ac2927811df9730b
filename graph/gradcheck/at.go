package gradcheck

import (
	"context"
	"fmt"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// chosenPoint returns the one point that the settings ask for.
func (c *checker) chosenPoint(ctx context.Context, s Settings) (*point, error) {
	w, place := make([]float64, len(c.given.scales)), "zero"
	if !s.AtZero {
		w, place = c.draw(c.given, 1, 0), "the given point"
		if err := c.given.assign(w, s.At); err != nil {
			return nil, err
		}
	}
	p, err := c.visit(ctx, c.given, w, 1)
	if err == nil && !basic.Finite(p.loss) {
		err = fmt.Errorf("the loss is %v at %s: check at random points instead", p.loss, place)
	}
	return p, err
}

// assign writes the values that a text defines into w. One number fills a parameter.
func (v *version) assign(w []float64, text string) error {
	find := func(name string) int {
		return slices.IndexFunc(v.g.Layout, func(p graph.Param) bool { return p.Name == name })
	}
	text = syntax.Semicolons(text)
	statements, err := syntax.Parse(text)
	if err != nil {
		return err
	}
	var params []string
	for _, p := range v.g.Layout {
		params = append(params, p.Name)
	}
	for _, s := range statements {
		targets := s.Assigned()
		if len(targets) == 0 || slices.ContainsFunc(targets, func(name string) bool { return find(name) < 0 }) {
			s.At = s.From
			return s.Errorf("a point is zero, random, or values for %s, as in %s = 0.5", basic.List(params, "and"), params[0])
		}
	}
	program, err := v.evaluator.Compile(text)
	if err != nil {
		return err
	}
	start := slices.Clone(w)
	for _, p := range v.g.Layout {
		x, ok := program.Defined(p.Name)
		if !ok {
			continue
		}
		numbers, err := x.At(start)
		if err != nil {
			return err
		}
		if len(numbers) == 1 {
			numbers = slices.Repeat(numbers, p.Size)
		} else if len(numbers) != p.Size || len(x.Shape()) > 1 && !slices.Equal(x.Shape(), p.Shape) {
			value := program.Statements[definition(program.Statements, p.Name)].Value
			return value.Errorf("this is %s, but %s is %s: give a value for each weight, or one for all", describe(x.Shape()), p.Name, describe(p.Shape))
		}
		copy(w[p.Offset:], numbers)
	}
	return nil
}
