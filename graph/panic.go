package graph

import (
	"fmt"
	"sync"

	"github.com/descent/descent/graph/internal/caller"
)

// gorgonia races when graphs are built at the same time, even separate ones.
var building sync.Mutex

// exclusively runs build while no other graph is being built, and turns a panic
// into an error.
func exclusively(build func() error) (err error) {
	building.Lock()
	defer building.Unlock()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			err = caller.Blame(cause)
		default:
			err = caller.Blame(fmt.Errorf("building the model: %v", cause))
		}
	}()
	return build()
}
