package chart

import (
	"math"
	"slices"
	"sort"

	"golang.org/x/text/number"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// probabilities shows those of the classes against the only input. A row's own
// residual says little, since its class is all or nothing, so rows go in groups.
func (f *fitted) probabilities() (Figure, error) {
	const leastResidual = 0.05 // the axis reaches this far, or rounding would look like misfit
	data := Panel{X: f.inputAxis(), Y: Axis{Label: "probability", Min: nonzero(0), Max: 1}}
	residuals := Panel{X: data.X, Y: Axis{Label: "residual (share − probability)", Rules: []Rule{{Color: Black}}}}
	caption := "Each dot is a class's share of a group of rows."
	classes, first := len(f.target.Levels), 0
	if classes == 2 { // the first says nothing more
		data.Y.Label, data.Series, first = "probability of "+f.target.Levels[1], f.singleRows(), 1
	} else if f.Errors != "" {
		caption += " The fit is shown with 95% confidence."
	}
	reach := leastResidual
	for class := first; class < classes; class++ {
		line, err := f.line(class, data.X, 1, 0.5)
		if err != nil {
			return Figure{}, err
		}
		line.Name, line.Color = f.target.Name+" = "+f.target.Levels[class], Color(class)
		if classes == 2 {
			line.Name, line.Color = "fit"+bandName(line), Black
		}
		floats.AddConst(f.aside(class), line.X)
		data.Series = append(data.Series, line)
		for i := range f.parts {
			shares, misses := f.shares(i, class)
			data.Series, residuals.Series = append(data.Series, shares), append(residuals.Series, misses)
			low, high := extent(misses.Y)
			reach = max(reach, -low, high)
		}
	}
	residuals.Y.Min, residuals.Y.Max = -reach, reach
	return Figure{Title: f.target.Name + " against " + f.input.Name, Subtitle: caption, Panels: []Panel{data, residuals}}, nil
}

// aside returns how far from its level a class stands, so that several fit side by side.
func (f *fitted) aside(class int) float64 {
	const width = 0.7
	classes := float64(len(f.target.Levels))
	if f.input.Levels == nil || classes == 2 {
		return 0
	}
	return width * (float64(class) - (classes-1)/2) / classes
}

// singleRows returns some rows of two classes, at 0 and 1.
func (f *fitted) singleRows() (all []Series) {
	const most = 300
	for _, p := range f.parts {
		rows := Series{Name: "single rows", Style: Cloud, Color: Grey}
		for _, i := range p.sample(most) {
			rows.Add(f.jittered(p.input[i], i), p.actual[i])
		}
		all = append(all, rows)
	}
	return all
}

// shares returns a class's share of each group of a part's rows, and its residual.
func (f *fitted) shares(part, class int) (shares, misses Series) {
	p, classes := f.parts[part], len(f.target.Levels)
	shares = Series{Style: []Style{Dots, Rings}[part], Color: Color(class)}
	if classes == 2 {
		shares.Color = p.color
	}
	if class == classes-1 && len(f.parts) > 1 {
		shares.Name = p.name
	}
	misses = shares
	forecast := func(row int) (probability float64, hit bool) {
		return p.Probabilities.At(row, class), int(p.actual[row]) == class
	}
	for _, g := range p.groups(p.input, f.input.Levels != nil, forecast) {
		shares.Add(g.at+f.aside(class), g.share)
		misses.Add(g.at+f.aside(class), g.share-g.probability)
	}
	return shares, misses
}

// calibration shows how often what was given a probability came true, and beside it
// which classes were taken for which.
func (f *fitted) calibration() Figure {
	const mostClasses = 12
	p := Panel{Title: "Calibration", X: Axis{Label: "probability of the predicted class"}, Y: Axis{Label: "share that are right"}}
	two := len(f.target.Levels) == 2
	if two {
		p.X.Label, p.Y.Label = "probability of "+f.target.Levels[1], "share that are "+f.target.Levels[1]
	}
	p.Series = []Series{diagonal(0, 1)}
	for _, part := range f.parts {
		forecast := func(row int) (probability float64, hit bool) {
			class := part.Values[row]
			if two {
				class = 1
			}
			return part.Probabilities.At(row, int(class)), part.actual[row] == class
		}
		probabilities := make([]float64, len(part.actual))
		for row := range probabilities {
			probabilities[row], _ = forecast(row)
		}
		shares := Series{Name: part.name, Style: Linked, Color: part.color}
		for _, g := range part.groups(probabilities, false, forecast) {
			shares.Add(g.at, g.share)
		}
		p.Series = append(p.Series, shares)
	}
	figure := Figure{Title: "Predicted against actual " + f.target.Name, Subtitle: "Each dot is a group of rows with like probabilities.", Panels: []Panel{p}}
	if len(f.target.Levels) <= mostClasses {
		figure.Panels = append(figure.Panels, f.confusion(f.parts[len(f.parts)-1]))
	}
	return figure
}

// confusion counts the rows of each class that were taken for each.
func (f *fitted) confusion(p part) Panel {
	classes := len(f.target.Levels)
	counts := make([]float64, classes*classes)
	for i, actual := range p.actual {
		counts[int(actual)*classes+int(p.Values[i])] += p.weight(i)
	}
	right, wrong := Series{Style: Cells, Color: Blue}, Series{Style: Cells, Color: Red}
	for cell, n := range counts {
		actual, predicted, s := cell/classes, cell%classes, &wrong
		if actual == predicted {
			s = &right
		}
		if n > 0 {
			s.Add(float64(predicted), float64(actual))
			s.Labels = append(s.Labels, english.Sprint(number.Decimal(n, number.MaxFractionDigits(2))))
		}
	}
	return Panel{
		Title: "Rows of each kind (" + p.name + ")",
		X:     Axis{Label: "predicted", Names: f.target.Levels}, Y: Axis{Label: "actual", Names: f.target.Levels},
		Series: []Series{right, wrong}, NoGrid: true,
	}
}

// A group is rows with like keys. It has their means, by any weights.
type group struct{ at, probability, share float64 }

// groups returns one for each key if they are levels, and otherwise several of about
// equal size. Equal keys are never parted.
func (p part) groups(keys []float64, levels bool, forecast func(row int) (probability float64, hit bool)) (all []group) {
	const most = 20
	sorted := slices.Sorted(slices.Values(keys))
	n := min(most, int(math.Ceil(math.Sqrt(float64(len(keys))/2))))
	var starts []float64
	for k := range n {
		starts = append(starts, sorted[k*len(keys)/n])
	}
	if levels {
		starts = sorted
	}
	starts = slices.Compact(starts)
	sums, sizes := make([]group, len(starts)), make([]float64, len(starts))
	for row, key := range keys {
		k := max(0, sort.Search(len(starts), func(k int) bool { return starts[k] > key })-1)
		probability, hit := forecast(row)
		w := p.weight(row)
		sums[k] = group{sums[k].at + w*key, sums[k].probability + w*probability, sums[k].share + w*float64(basic.OneIf(hit))}
		sizes[k] += w
	}
	for k, sum := range sums {
		all = append(all, group{sum.at / sizes[k], sum.probability / sizes[k], sum.share / sizes[k]})
	}
	return all
}
