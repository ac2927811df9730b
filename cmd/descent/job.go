package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

// A job is a model and its data. They are found together, since the model says how
// to read the target, and the data says which of a curve's names are columns.
type job struct {
	model graph.Model
	source

	equation string // of a curve
	curve    *formula.Curve
	needs    *formula.Needs // of a typed loss
}

// newJob reads the named data, if the model needs any. The name may be empty.
func newJob(c *console, name string, m *modelFlags, d *dataFlags) (j job, err error) {
	if err := j.readModel(m, name != ""); err != nil {
		return j, err
	}
	if j.model.NoData && d.given() {
		return j, usagef("the loss uses no data: leave out the flags for data and for its format, except --seed")
	}
	if d.Sigma != "" && (m.Loss != nil || or(m.Model, "linear") != "linear") {
		return j, errNoErrorBars
	}
	if err = j.readData(c, name, m, d); err != nil {
		return j, err
	}
	if j.model.MayClassify {
		j.suggestClasses()
	}
	return j, j.checkClassOrder(d)
}

// suggestClasses notes a target that will be taken for a quantity, and may not be one.
func (j *job) suggestClasses() {
	const most = 10
	if j.train.LooksLikeClasses() {
		return
	}
	classes, err := j.train.Classes(nil)
	if err == nil && len(classes.Target.Levels) <= min(most, j.train.Rows()/2) {
		j.notes = append(j.notes, fmt.Sprintf("The target has only %d values, and is taken for a quantity. If they are classes, use --classify.", len(classes.Target.Levels)))
	}
}

// readModel takes any unknown name in a typed loss for a column, if there is data yet to be read.
func (j *job) readModel(m *modelFlags, hasData bool) (err error) {
	var columns []formula.Declaration
	if m.Loss != nil && hasData {
		if j.needs, err = m.needs(); err != nil {
			return err
		}
		columns = append(columns, formula.Columns("", j.needs.Columns...))
	}
	if j.model, err = m.model(columns...); err != nil || m.Curve == nil {
		return err
	}
	if j.equation, err = readFormula(*m.Curve); err != nil {
		return err
	}
	j.curve, err = formula.ParseCurve(j.equation)
	return err
}

func (j *job) readData(c *console, name string, m *modelFlags, d *dataFlags) (err error) {
	switch {
	case j.model.NoData && name != "":
		j.notes = []string{fmt.Sprintf("The loss uses no data, so %s was not read.", name)}
	case j.model.NoData:
	case name == "":
		err = usagef("the model needs data: give synthetic, housing, a file, or - for standard input")
	case j.curve != nil:
		err = j.loadCurve(c, name, m, *d)
	case j.needs != nil && (j.needs.Columns != nil || !j.needs.Features):
		err = j.loadNamed(c, name, m, *d)
	default:
		j.source, err = d.load(c, name, j.model)
	}
	return err
}

// loadNamed reads the data for a typed loss that names columns, or has no use for X. If it has no y
// either, the last column that it names is the target.
func (j *job) loadNamed(c *console, name string, m *modelFlags, d dataFlags) (err error) {
	d.rest = j.needs.Features
	d.pick = func(columns []string) (target string, inputs []string, err error) {
		inputs = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return !slices.Contains(j.needs.Columns, name) })
		if i := slices.IndexFunc(inputs, func(name string) bool { return strings.EqualFold(name, d.Target) }); i >= 0 {
			target = inputs[i]
		} else if d.Target == "" && len(inputs) > 0 && (!j.needs.Target || len(inputs) == len(columns)) {
			target = inputs[len(inputs)-1]
		}
		inputs = slices.DeleteFunc(inputs, func(name string) bool { return name == target })
		for _, name := range j.needs.Columns {
			if near := basic.Nearest(name, columns, len(name)/4); near != "" && !slices.Contains(columns, name) {
				return "", nil, usagef("the loss uses %s, which is no column or parameter: did you mean the column %q?", name, near)
			}
		}
		j.model, err = m.model(formula.Columns(target, columns...))
		return target, inputs, err
	}
	j.source, err = d.load(c, name, j.model)
	return err
}

func (j *job) loadCurve(c *console, name string, m *modelFlags, d dataFlags) (err error) {
	if d.Target != "" || len(d.Features)+len(d.Drop)+len(d.Categorical) > 0 || d.Standardize != nil || d.Intercept != nil {
		return usagef("a curve names its own columns, in their own units: leave out --target, --features, --drop, --categorical, --standardize and --intercept")
	}
	var notes []string
	d.Target = j.curve.Target // which helps to find the header
	d.pick = func(columns []string) (target string, inputs []string, err error) {
		if target, err = j.curve.TargetIn(columns); err != nil {
			return "", nil, err
		}
		j.model, notes, err = m.curveModel(j.curve, columns)
		return target, j.curve.Inputs(columns), err
	}
	j.source, err = d.load(c, name, j.model)
	j.notes = append(notes, j.notes...)
	return err
}

// newInspection is like newJob, for a command that only looks at the model's graph.
// Without a name the data is synthetic or, for a curve, a stand-in.
func newInspection(c *console, name string, m *modelFlags, d *dataFlags) (j job, data graph.Data, err error) {
	if or(m.L1, 0) == auto || or(m.L2, 0) == auto || or(m.Delta, 0) == auto || d.Weights+d.Counts+d.Sigma != "" {
		return j, data, usagef("only fit and sweep take auto, --weights, --counts or --sigma: leave those three out, and give --l1, --l2 and --delta as numbers")
	}
	if or(m.Model, "") == "huber" && m.Delta == nil { // there are no residuals to go by
		m.Delta = new(strength(1))
	}
	switch err = j.readModel(m, name != ""); {
	case err != nil:
	case name == "" && j.curve != nil:
		err = j.imagineCurve(m)
	case j.model.NoData:
		err = j.readData(c, name, m, d)
		return j, graph.Data{Seed: d.Seed}, err
	default:
		name = cmp.Or(name, "synthetic")
		err = j.readData(c, name, m, d)
	}
	if err == nil {
		data, err = train.Data(j.model, j.train, d.prepare(name, train.Settings{Method: train.Descent}))
	}
	j.model.Classifier = data.Classes != nil
	return j, data, err
}

var usualInputs = regexp.MustCompile(`\b(x\d*|t)\b`)

// imagineCurve takes the usual names of inputs for columns, and gives them and the
// target small positive numbers, where most curves are defined.
func (j *job) imagineCurve(m *modelFlags) (err error) {
	const rows = 20
	inputs := j.curve.Inputs(usualInputs.FindAllString(j.equation, -1))
	if len(inputs) == 0 {
		return usagef("without data, only x, t, x1, x2 and so on are taken for columns: give the curve's data too")
	}
	if j.model, j.notes, err = m.curveModel(j.curve, inputs); err != nil {
		return err
	}
	random, numbers := rand.New(rand.NewPCG(1, 1)), make([]float64, rows*(len(inputs)+1))
	for i := range numbers {
		numbers[i] = 0.5 + random.Float64()
	}
	j.train, err = datasets.New(numbers[rows:], numbers[:rows], inputs...)
	return err
}

func (f *modelFlags) curveModel(curve *formula.Curve, columns []string) (graph.Model, []string, error) {
	declarations, err := f.declarations()
	if err != nil {
		return graph.Model{}, nil, err
	}
	model, notes, err := curve.Model(columns, declarations...)
	return f.penalised(model), notes, err
}

// describeX returns a note on where the sizes in a fault of shape come from, if the
// formula has an X. The name is the data's, or is empty.
func (j *job) describeX(name string, data graph.Data) []string {
	if j.model.NoData || j.curve != nil {
		return nil
	}
	note := fmt.Sprintf("X has N = %d rows and d = %d columns", data.X.Shape()[0], data.X.Shape()[1])
	if data.Intercept {
		note += ", the first being the intercept's ones (--no-intercept leaves it out)"
	}
	if name == "" {
		note += ". No data was named, so it is synthetic"
	}
	return []string{note + ". Sizes may be given as N and d."}
}

// noteFailure prints the job's notes before the error that ended it.
func (j *job) noteFailure(c *console, name string, s train.Settings, err error) {
	c.note(j.notes...)
	if !errors.Is(err, formula.ErrShape) {
		return
	}
	if data, err := train.Data(j.model, j.train, s); err == nil {
		c.note(j.describeX(name, data)...)
	}
}
