package main

import (
	"math"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/synthetic"
)

type dataCommand struct {
	Name string `arg:"" enum:"synthetic,housing" help:"synthetic or housing."`
	Rows *count `placeholder:"N" help:"Rows to print (default: 1000 of synthetic, all of housing)."`
	seedFlag
}

func (*dataCommand) Help() string {
	return `Every digit is kept, and the target comes last. Example:

	descent data synthetic --rows 200 --seed 7 > test.csv`
}

func (d *dataCommand) Run(c *console) error {
	set, err := d.load(c)
	if err != nil {
		return err
	}
	return set.WriteCSV(c)
}

func (d *dataCommand) load(c *console) (*datasets.Set, error) {
	if err := checkNumber("--rows", float64(or(d.Rows, 1)), false); err != nil {
		return nil, err
	}
	if d.Name == "synthetic" {
		set, err := synthetic.Generate(int(or(d.Rows, 1000)), d.Seed)
		if err != nil {
			return nil, usageError{err}
		}
		return set, nil
	}
	set, err := loadHousing(c)
	if err != nil {
		return nil, err
	}
	return set.Head(int(or(d.Rows, math.MaxInt))), nil
}
