package graph

import (
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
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
			err = cause
			if line := usersLine(); line != "" {
				err = fmt.Errorf("%s%w", line, cause)
			}
		default:
			err = fmt.Errorf("%sbuilding the model: %v", usersLine(), cause)
		}
	}()
	return build()
}

// usersLine returns the place in a user's model that is panicking, as "file:line: ". It
// is empty if the model is one of ours.
func usersLine() string {
	here := reflect.TypeFor[Graph]().PkgPath()
	libraries := []string{"runtime.", "gorgonia.org/", "github.com/chewxy/", "slices.", here + ".", here + "/"}
	callers := make([]uintptr, 100)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for {
		frame, more := frames.Next()
		if !more || frame.Function == here+".exclusively" {
			return ""
		}
		if !slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) }) {
			return fmt.Sprintf("%s:%d: ", filepath.Base(frame.File), frame.Line)
		}
	}
}
