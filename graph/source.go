package graph

import _ "embed"

// LinearSource is the text of linear.go, from which the studies quote [Predict] and [MSE].
//
//go:embed linear.go
var LinearSource string
