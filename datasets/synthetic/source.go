package synthetic

import _ "embed"

// Source is the text of synthetic.go, from which the synthetic study quotes the generator.
//
//go:embed synthetic.go
var Source string
