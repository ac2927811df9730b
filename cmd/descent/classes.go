package main

import (
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

// orderClasses numbers the target's classes as they are listed.
func (s *source) orderClasses(classes []string, model graph.Model) error {
	if !model.Classifier && !model.MayClassify {
		return usagef("--classes needs a classifier: --model logistic, softmax or mlp, or a loss that uses Y or K")
	}
	own, err := s.train.Classes(nil)
	if err != nil {
		return err
	}
	if s.train, err = own.Classes(classes); err != nil || len(classes) != len(own.Target.Levels) {
		return usagef("--classes must list each class once: the target has %s", basic.ListSome(own.Target.Levels))
	}
	if s.test != nil {
		s.test, err = s.test.Classes(classes)
	}
	return err
}

// checkClassOrder refuses to guess the order of three or more classes for a typed loss that depends
// on it. Classes that are numbers have an order, and two have a positive one.
func (j *job) checkClassOrder(d *dataFlags) error {
	if j.needs == nil || !j.model.Classifier || d.Classes != nil || len(j.train.Target.Levels) < 3 {
		return nil
	}
	const rows = 100
	data, err := train.Data(j.model, j.train.Take(basic.Sample(j.train.Rows(), rows)), train.Settings{})
	if err != nil || !graph.DependsOnClassOrder(j.model, data) {
		return nil //nolint:nilerr // the fit will report any fault
	}
	return usagef("the loss depends on the order of the classes, which are %s: list them in order with --classes", basic.ListSome(j.train.Target.Levels))
}
