package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train/model"
)

// A savedModel is one to go on from. The flags that made it may be given again, but no others.
type savedModel struct{ model.Parts }

// agrees reports whether the named flag describes this model, and says what the model has in that respect.
func (s savedModel) agrees(flag string, f *fitCommand) (ok bool, has string) {
	spec, kind := s.Structure.Spec, "the "+s.Model.Name+" model"
	switch flag {
	case "model":
		return *f.Model == spec.Kind, kind
	case "hidden":
		return slices.Equal(f.Hidden, spec.Hidden), described(spec.Hidden != nil, fmt.Sprint("the hidden layers ", spec.Hidden), kind)
	case "activation":
		return *f.Activation == string(spec.Activation), described(spec.Activation != "", "the activation "+string(spec.Activation), kind)
	case "delta":
		delta := described(spec.Delta > 0, fmt.Sprint("the delta ", spec.Delta), "an automatic delta")
		return spec.Kind == "huber" && max(0, float64(*f.Delta)) == spec.Delta, described(spec.Kind == "huber", delta, kind)
	case "loss":
		return isFormula(*f.Loss, spec.Loss), described(spec.Loss != "", "the loss "+spec.Loss, kind)
	case "curve":
		return s.isCurve(*f.Curve), described(spec.Loss != "", "the loss "+spec.Loss, kind)
	case "predict":
		return isFormula(*f.Predict, spec.Predict), described(spec.Predict != "", "the prediction "+spec.Predict, "the default prediction")
	case "param":
		return slices.EqualFunc(f.Param, spec.Params, sameText), listed("parameters", spec.Params)
	case "given":
		return slices.EqualFunc(f.Given, spec.Givens, sameText), listed("givens", spec.Givens)
	case "seed":
		random := slices.ContainsFunc(spec.Givens, func(g string) bool { return !strings.Contains(g, "=") || strings.Contains(g, "rand") })
		return f.Seed == s.Seed || !random, fmt.Sprint("givens that were drawn with the seed ", s.Seed)
	case "standardize":
		return *f.Standardize == s.standardizes(), described(s.standardizes(), "standardised features", "unscaled features")
	case "intercept":
		return *f.Intercept == s.Scaler.Intercept, described(s.Scaler.Intercept, "an intercept", "no intercept")
	}
	return s.agreesOnColumns(flag, f)
}

func (s savedModel) agreesOnColumns(flag string, f *fitCommand) (ok bool, has string) {
	inputs, target := columnNames(s.Schema.Inputs), s.Schema.Target
	switch flag {
	case "target":
		return hasName([]string{target.Name}, f.Target), "the target " + target.Name
	case "features": // they need not list the columns that a loss names
		return hasNames(slices.Concat(inputs, f.Drop), f.Features) && hasNames(slices.Concat(f.Features, s.Model.Apart), inputs), listed("inputs", inputs)
	case "drop":
		return !slices.ContainsFunc(f.Drop, func(name string) bool { return mayBeAmong(inputs, name) }), listed("inputs", inputs)
	case "categorical":
		columns := append(slices.Clone(s.Schema.Inputs), target)
		categories := columnNames(slices.DeleteFunc(columns, func(c datasets.Column) bool { return c.Levels == nil }))
		return hasNames(categories, f.Categorical), listed("categories", categories)
	case "classes":
		return slices.EqualFunc(f.Classes, target.Levels, strings.EqualFold), listed("classes", target.Levels)
	case "classify":
		return *f.Classify == s.Model.Classifier, listed("classes", target.Levels)
	case "missing":
		fills := slices.ContainsFunc(s.Schema.Inputs, func(c datasets.Column) bool { return c.Fill != nil })
		return fills == (f.Missing == "fill"), described(fills, "fills for missing values", "no fills for missing values")
	}
	return true, ""
}

// standardizes reports whether the scaler changes any feature. A scale of 0 only marks a constant.
func (s savedModel) standardizes() bool {
	return slices.ContainsFunc(s.Scaler.Scale, func(scale float64) bool { return scale != 0 && scale != 1 }) ||
		slices.ContainsFunc(s.Scaler.Center, func(center float64) bool { return center != 0 })
}

// isCurve compares losses, since the file holds a curve as its loss and not as its equation.
func (s savedModel) isCurve(flag string) bool {
	equation, readErr := readFormula(flag)
	curve, err := formula.ParseCurve(equation)
	if cmp.Or(readErr, err) != nil {
		return false
	}
	var typed graph.Spec
	_, _, err = curve.Model(append(columnNames(s.Schema.Inputs), s.Schema.Target.Name), func(spec *graph.Spec) { typed = *spec })
	return err == nil && sameText(typed.Loss, s.Structure.Spec.Loss)
}

func isFormula(flag, saved string) bool {
	text, err := readFormula(flag)
	return err == nil && saved != "" && sameText(text, saved)
}

// sameText compares formulas, whatever their spacing.
func sameText(a, b string) bool {
	return strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
}

func columnNames(columns []datasets.Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// hasName matches names as a file's header does: whatever their case, spaces and underscores.
func hasName(names []string, name string) bool {
	fold := strings.NewReplacer(" ", "", "_", "").Replace
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(fold(other), fold(name)) })
}

func hasNames(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !hasName(names, name) })
}

// mayBeAmong is like hasName, but a position could stand for any column that has a name of its own.
func mayBeAmong(names []string, name string) bool {
	isWord := func(name string) bool { _, err := strconv.Atoi(name); return err != nil }
	return hasName(names, name) || !isWord(name) && slices.ContainsFunc(names, isWord)
}

func described(present bool, text, otherwise string) string {
	if present {
		return text
	}
	return otherwise
}

func listed(what string, items []string) string {
	return described(len(items) > 0, "the "+what+" "+basic.ListSome(items), "no "+what)
}
