// Package python runs the Python, NumPy and PyTorch that homework is written in, and
// records its arithmetic on a tape. It has no input or output, and its work is bounded.
//
// Each construct means what it does in Python 3, or is refused. Start reading at
// machine.go, then statement.go. library.go says how functions are added.
package python

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

const (
	maxDepth = 10_000 // of expressions and calls inside one another
	nodeWork = 4      // the work of evaluating a node, in the tape's units
)

// A Machine runs code that sees a file's definitions. Set its fields before the first Run.
type Machine struct {
	tape.Tape
	Seed  uint64  // is mixed into any seed that the code sets
	Scale float64 // multiplies the draws from a normal distribution

	// Patches has what takes the place of some statements, and of some numerals.
	Patches map[*syntax.Node]*syntax.Node

	// Evaluated, if it is set, is shown the value of each expression of the user's.
	Evaluated func(n *syntax.Node, v Value, s *Scope)
	// Applied, if it is set, is shown each operator or library function that is applied, the inner
	// ones first. The operator [] is an index, and []= a write of its third argument.
	Applied func(Application)

	Globals *Scope

	file       *File
	fileScope  *Scope
	ran        map[*syntax.Node]*Scope // the file's statements that have been run, with what they bound
	stars      []string                // the modules that all names were imported from
	library    map[string]Value
	libraries  *Scope
	attached   map[*Array]map[string]Value // the attributes that were given to tensors
	random     *rand.Rand
	generators []func() // stop those that were begun
	depth      int
	handling   ndarray.Error // the exception that was caught last
	trying     int           // the number of try statements that are under way
	inLibrary  bool
}

// An Application is a call of a library function, or of an operator, with its result.
type Application struct {
	Name      string
	Arguments []Value // one for each parameter
	Result    Value
}

// New returns a machine for code that uses a file. Close it after use.
func New(file *File) *Machine {
	m := &Machine{Scale: 1, file: file, ran: map[*syntax.Node]*Scope{}, library: map[string]Value{}, attached: map[*Array]map[string]Value{}}
	m.fileScope = newScope(nil)
	m.Globals = newScope(m.fileScope)
	m.libraries = newScope(nil)
	m.libraries.library = true
	return m
}

// Close frees what unfinished generators hold.
func (m *Machine) Close() {
	for _, stop := range m.generators {
		_ = m.Do(stop) // nothing is left that its fault could spoil
	}
}

// An Error is an exception that nothing caught, or a refusal to go on.
type Error struct {
	Cause ndarray.Error
	tape.Place
}

// errInternal is the cause of a fault in the interpreter itself.
var errInternal = errors.New("the interpreter has a fault, which is not yours: please report it, with this file")

// Run runs a statement of the top level. Call it inside [Machine.Do].
func (m *Machine) Run(statement *syntax.Node) { m.exec(statement, m.Globals) }

// Do calls f, which may use the machine and its arrays, and returns any exception.
func (m *Machine) Do(f func()) (err *Error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case ndarray.Error:
			err = &Error{cause, m.Place}
		case runtime.Error:
			err = &Error{ndarray.Error{Message: fmt.Sprintf("%v (%v)", errInternal, cause)}, m.Place}
		case error:
			err = &Error{ndarray.Error{Message: cause.Error()}, m.Place}
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}

// exception returns what Python would raise, to panic with.
func exception(kind, format string, args ...any) ndarray.Error {
	return ndarray.Error{Type: kind, Message: fmt.Sprintf(format, args...)}
}

// refusal returns what no except can catch, since Python would have gone on.
func refusal(format string, args ...any) ndarray.Error { return exception("", format, args...) }

// wrongType returns the exception for a value that cannot serve as what is wanted.
func wrongType(v Value, wanted string) ndarray.Error {
	if module, ok := v.(Module); ok {
		return module.unavailable()
	}
	if v == nil {
		return exception("TypeError", "this needs %s, and has None: check that each function returns its result, and that no part is left to fill in", wanted)
	}
	return exception("TypeError", "this needs %s, and has %s: check what is passed here", wanted, Describe(v))
}

// enter counts the work and the depth of one node. The caller takes the depth back.
func (m *Machine) enter() {
	m.Spend(nodeWork)
	if m.depth++; m.depth > maxDepth {
		panic(refusal("calls or values nest too deeply: check that each recursion ends"))
	}
}

func (m *Machine) leave() { m.depth-- }

// weigh counts the work of reading v through, if it is a string.
func (m *Machine) weigh(v Value) {
	if text, ok := v.(string); ok {
		m.Spend(len(text) / 16)
	}
}
