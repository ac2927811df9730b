package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestManual runs the examples in the README and in docs.
func TestManual(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("the examples need a POSIX shell, and some time")
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			for _, block := range blocks(string(text), "python") {
				if name := pythonName.FindStringSubmatch(block); name != nil {
					if err := os.WriteFile(filepath.Join(dir, name[1]), []byte(block[1:]), 0o600); err != nil {
						t.Fatal(err)
					}
				}
			}
			for _, block := range blocks(string(text), "console") {
				if strings.Contains(block, "housing") && housingDir() == "" {
					t.Log("skipped, since DESCENT_TESTDATA is not set:", block)
					continue
				}
				for _, example := range strings.Split(block, "\n$ ")[1:] {
					line, shown, _ := strings.Cut(example, "\n")
					runCommand(t, dir, line, shown)
				}
			}
			runGo(t, dir, blocks(string(text), "go"))
		})
	}
}

// pythonName matches the comment with which a Python file begins.
var pythonName = regexp.MustCompile(`^\n# (\w+\.py)\n`)

func blocks(page, language string) []string {
	found := strings.Split(page, "```"+language)[1:]
	for i := range found {
		found[i], _, _ = strings.Cut(found[i], "```")
	}
	return found
}

var numeral = regexp.MustCompile(`-?[0-9][0-9.e+-]*`)

// runCommand wants the words that the manual shows to appear in order in what
// the command prints. Numbers may differ: their last digits depend on the processor.
func runCommand(t *testing.T, dir, line, shown string) {
	var printed bytes.Buffer
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir, command.Stdout, command.Stderr = dir, &printed, &printed
	command.Env = append(os.Environ(), offline, "DESCENT_DATA="+housingDir())
	fails := strings.Contains(shown, "FAIL") || strings.Contains(shown, "descent: ")
	if err := command.Run(); (err != nil) != fails {
		t.Errorf("%s: %v\n%s", line, err, &printed)
	}
	words := func(text string) []string { return strings.Fields(numeral.ReplaceAllString(text, "0")) }
	rest := words(printed.String())
	for _, word := range words(strings.ReplaceAll(shown, "…", "")) {
		i := slices.Index(rest, word)
		if i < 0 {
			t.Errorf("%s does not print %q where the manual has it:\n%s", line, word, &printed)
			return
		}
		rest = rest[i+1:]
	}
}

// runGo tests and runs a page's Go files, each of which begins with its name.
func runGo(t *testing.T, dir string, files []string) {
	var all, program []string
	for _, file := range files {
		name := filepath.Join(dir, strings.Fields(file)[1])
		if err := os.WriteFile(name, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		if all = append(all, name); !strings.HasSuffix(name, "_test.go") {
			program = append(program, name)
		}
	}
	binary := filepath.Join(dir, "example")
	var commands [][]string
	if len(program) > 0 {
		commands = [][]string{slices.Concat([]string{"go", "build", "-o", binary}, program), {binary}}
	}
	if len(all) > len(program) {
		commands = append(commands, append([]string{"go", "test"}, all...))
	}
	for _, words := range commands {
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		if words[0] == binary {
			command.Dir = dir
		}
		if printed, err := command.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", words, err, printed)
		}
	}
}
