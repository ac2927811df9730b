package main

import "strings"

// inFlags turns the names of the library's settings, in which its notes and errors
// speak, into the flags that set them. A name with a value comes before the bare one.
var inFlags = strings.NewReplacer(
	"Settings.Method = Descent", "--method descent",
	"Settings.Method = Newton", "--method newton",
	"Settings.Method = LBFGS", "--method lbfgs",
	"Settings.Method = Exact", "--method exact",
	"Settings.Method", "--method",
	"Settings.NoStandardize = false", "--standardize",
	"Settings.NoIntercept", "--no-intercept",
	"Settings.EarlyStop", "--early-stop",
	"Settings.Rate", "--rate",
	"Settings.Solver", "--solver",
	"Settings.Steps", "--steps",
	"Settings.Tol", "--tol",
	"formula.Param", "--param",
	"formula.Given", "--given",
	"formula.Predict", "--predict",
	"Model.Start", "--start",
	"Settings.Batch", "--batch",
	"Settings.Folds", "--cv",
	"Model.L1 =", "--l1",
	"Model.L1", "--l1",
	"Model.L2 = None", "--l2 0",
	"Model.L2 = Validated", "--l2 auto",
	"Model.L2 =", "--l2",
	"Model.L2", "--l2",
	"Format.Decimal = '.'", "--decimal .",
	"Format.Decimal = ','", "--decimal ,",
	"Format.Decimal", "--decimal",
	"Format.Encoding =", "--encoding",
	"Format.Encoding", "--encoding",
	"Format.Header = WithHeader", "--header",
	"Format.NA", "--na",
	"Format.Separator", "--separator",
	"Format.Skip", "--skip",
	"ScanOptions.Keep", "--keep",
	"Options.Categorical", "--categorical",
	"Options.Drop", "--drop",
	"Options.Features", "--features",
	"Options.Missing = Fill", "--missing fill",
	"Options.Weights", "--weights",
	"Options.Target", "--target",
	"a classifier (Options.Labels)", "--model logistic or softmax",
	"the automatic one", "--rate auto",
	"the logistic or the softmax model", "--model logistic or softmax",
).Replace

// allInFlags applies inFlags to each note. The result is never nil, nor null in JSON.
func allInFlags(notes []string) []string {
	worded := make([]string, len(notes))
	for i, note := range notes {
		worded[i] = inFlags(note)
	}
	return worded
}
