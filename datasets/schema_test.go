package datasets_test

import (
	"math"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
)

func soundSchema() datasets.Schema {
	return datasets.Schema{
		Inputs: []datasets.Column{
			{Name: "area", Fill: new(2.5), Indicator: true, Decimal: ",", Unit: "€", DashIsZero: true},
			{Name: "town", Levels: []string{"Bern", "NA"}, Baseline: true, BlankIsLevel: true, Fill: new(1.0)},
		},
		Target: datasets.Column{Name: "y", Levels: []string{"no", "yes"}},
		NA:     []string{"-200"},
	}
}

func TestSchemaCheck(t *testing.T) {
	if err := soundSchema().Check(); err != nil {
		t.Fatal(err)
	}
	type schema = datasets.Schema
	for want, damage := range map[string]func(*schema){
		"input name 2 is empty":    func(s *schema) { s.Inputs[1].Name = "" },
		`"area" is repeated`:       func(s *schema) { s.Inputs[1].Name = "area" },
		"the target has no name":   func(s *schema) { s.Target.Name = "" },
		"only an input can have":   func(s *schema) { s.Target.Baseline = true },
		"level 1 is empty":         func(s *schema) { s.Target.Levels[0] = "" },
		`"NA" is repeated`:         func(s *schema) { s.Inputs[1].Levels[0] = "NA" },
		"list of levels is empty":  func(s *schema) { s.Inputs[1].Levels = []string{} },
		"but no levels":            func(s *schema) { s.Inputs[1].Levels = nil },
		"only numbers can have":    func(s *schema) { s.Inputs[1].Indicator = true },
		"not the index of a level": func(s *schema) { *s.Inputs[1].Fill = 2 },
		"its fill is NaN":          func(s *schema) { *s.Inputs[0].Fill = math.NaN() },
		"but no fill":              func(s *schema) { s.Inputs[0].Fill = nil },
		"not a decimal mark":       func(s *schema) { s.Inputs[0].Decimal = ";" },
		"currency sign":            func(s *schema) { s.Inputs[0].Unit = "kg" },
		"missing value 1 is empty": func(s *schema) { s.NA[0] = "" },
	} {
		s := soundSchema()
		damage(&s)
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
