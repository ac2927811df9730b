package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/train/study"
)

type studyCommand struct {
	Name string `arg:"" enum:"synthetic,housing" help:"synthetic or housing."`
	Out  string `placeholder:"DIR" help:"Folder to write to (default: synthetic-study or housing-study)."`
	seedFlag
}

func (*studyCommand) Help() string {
	return `Writes report.html, its figures and results.json. Example:

	descent study synthetic --seed 7 --out answers`
}

func (s *studyCommand) Run(c *console) error {
	dir := cmp.Or(s.Out, s.Name+"-study")
	if _, err := os.Stat(dir); err != nil {
		defer os.Remove(dir) // fails, as it should, unless the study did and left it empty
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot write the study: %w", err)
	}
	if err := atomicfile.Check(filepath.Join(dir, "report.html")); err != nil {
		return err
	}
	report, err := s.conduct(c)
	if err != nil {
		return err
	}
	path, err := report.Write(dir)
	if err != nil {
		return err
	}
	for _, headline := range report.Headlines() {
		c.printf("%s\n", basic.Wrap("- ", headline))
	}
	c.printf("\nReport: %s\n", path)
	return nil
}

func (s *studyCommand) conduct(c *console) (*study.Report, error) {
	bar := newProgress("studying")
	defer bar.clear()
	options := study.Options{Seed: s.Seed, Progress: func(done, total int) { bar.set(int64(done), int64(total)) }}
	if s.Name == "synthetic" {
		return study.Synthetic(c, options)
	}
	set, err := loadHousing(c)
	if err != nil {
		return nil, err
	}
	return study.Housing(c, set, options)
}
