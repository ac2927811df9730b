package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/descent/descent/graph/basic"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"descent": main}) }

// housingDir returns the folder of the housing archive, or "" if there is none.
func housingDir() string {
	dir := os.Getenv("DESCENT_TESTDATA")
	if dir == "" {
		return ""
	}
	dir, _ = filepath.Abs(filepath.Join(dir, "housing"))
	return dir
}

// offline keeps a test that forgot to ask for the archive from downloading it.
const offline = "HTTPS_PROXY=http://127.0.0.1:1"

func TestScripts(t *testing.T) {
	cases, err := filepath.Abs("testdata/cases")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, offline, "DESCENT_DATA="+housingDir(), "CASES="+cases)
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "housing" && housingDir() != "", nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "json": checkJSON, "narrow": narrow,
		},
	})
}

// status N ARGS... runs descent and wants exit status N, with no stack trace and no
// name of the library's settings.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("descent", args[1:]...)); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	if name := settingName.FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr")); name != "" {
		ts.Fatalf("the output has %s in place of a flag", name)
	}
}

// json PATH WANT [TOLERANCE] checks one value in standard output, such as weights.0.name.
func checkJSON(ts *testscript.TestScript, _ bool, args []string) {
	var v any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &v))
	for key := range strings.SplitSeq(args[0], ".") {
		var found bool
		if i, err := strconv.Atoi(key); err == nil {
			v = v.([]any)[i]
		} else if v, found = v.(map[string]any)[key]; !found {
			ts.Fatalf("there is no key %q", key)
		}
	}
	if len(args) == 3 {
		want, _ := strconv.ParseFloat(args[1], 64)
		tolerance, _ := strconv.ParseFloat(args[2], 64)
		if got, ok := v.(float64); ok && math.Abs(got-want) <= tolerance {
			return
		}
	}
	if fmt.Sprint(v) != args[1] {
		ts.Fatalf("%s is %v, want %s", args[0], v, args[1])
	}
}

// narrow checks that the last command's output fits a terminal.
func narrow(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.SplitSeq(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "\n") {
		if utf8.RuneCountInString(line) > basic.LineWidth {
			ts.Fatalf("too wide: %s", line)
		}
	}
}
