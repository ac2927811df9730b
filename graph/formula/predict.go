package formula

import (
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/syntax"
)

// Predict declares what a typed model predicts, such as "exp(X @ w)". It sees the
// loss's definitions.
func Predict(formula string) Declaration {
	return func(s *graph.Spec) { s.Predict = formula }
}

// prediction returns what the model predicts, or nil if that is nothing. in has just
// read the loss.
func (t typedLoss) prediction(s *scope, in *interpreter, l lengths) *expr {
	rows := l.size("N")
	if t.predict == nil {
		w, x := s.names["w"].expr, s.names["X"].expr
		if t.uses(classNames) || t.noData() || w == nil || !w.learned || x.learned || !slices.Equal(w.shape, shape{l.size("d")}) {
			return nil
		}
		return s.call("@", x, w)
	}
	e := in.array(in.run(t.predict))
	s.at = t.predict[len(t.predict)-1].Value.Span
	switch {
	case slices.ContainsFunc(e.needs(nil), func(x *expr) bool { return x == s.target || x == s.oneHot }):
		panic(s.at.Errorf("this uses the target, which new rows will not have: predict from the features and the parameters alone"))
	case e.shape.fits(shape{rows, unit}):
		return s.reshape(e, shape{rows})
	case e.shape.fits(shape{rows}), t.uses(classNames) && e.shape.fits(shape{rows, l.size("K")}):
		s.checkRoom(e, true)
		return e
	case e.shape.fits(shape{unit, rows}), t.uses(classNames) && e.shape.fits(shape{l.size("K"), rows}):
		transposed := s.at.Quote() + ".T"
		if !syntax.IsName(s.at.Text()) {
			transposed = "(" + s.at.Quote() + ").T"
		}
		panic(s.shapeErrorf("the prediction %s, with a column for each row of the data: did you mean %s?", e.shape.predicate(rows), transposed))
	}
	panic(s.shapeErrorf("the prediction %s: it needs one number for each row or, for classes, a probability for each row and class", e.shape.predicate(rows)))
}
