// Package caller finds the line of a user's program that a fault in building a graph stems from.
package caller

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// An Error is a fault with its place.
type Error struct {
	line     string // as "main.go:12: ", or empty if the model is one of ours
	function string // of package array or of gorgonia, as "array.Add: ", or empty
	cause    error
}

func (e *Error) Error() string { return e.line + e.function + e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// graph is the import path of the package that builds models, and the prefix of the others.
var graph = strings.TrimSuffix(reflect.TypeFor[Error]().PkgPath(), "/internal/caller")

// function matches a package and a function, without any type arguments or closure.
var function = regexp.MustCompile(`^\w+\.(\(\*?\w+\)\.)?\w+`)

// Blame returns cause with the line that is now calling our libraries, and the function
// that it calls. A cause that has its place already stays as it is.
func Blame(cause error) error {
	if errors.As(cause, new(*Error)) {
		return cause
	}
	e := &Error{cause: cause}
	callers := make([]uintptr, 1000)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		name := function.FindString(path.Base(frame.Function))
		switch {
		case frame.Function == graph+".exclusively": // what lies beyond is not the model's
			return e
		case !isLibrary(frame):
			e.line = fmt.Sprintf("%s:%d: ", filepath.Base(frame.File), frame.Line)
			return e
		case strings.HasPrefix(name, "array."), strings.HasPrefix(name, "gorgonia.") && name != "gorgonia.Must":
			e.function = name + ": "
		}
	}
	return e
}

func isLibrary(frame runtime.Frame) bool {
	libraries := []string{"runtime.", "slices.", "gorgonia.org/", "github.com/chewxy/", graph + ".", graph + "/"}
	return !strings.HasSuffix(frame.File, "_test.go") &&
		slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) })
}
