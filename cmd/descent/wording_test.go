package main

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var settingName = regexp.MustCompile(`(Settings|Model)\.[A-Z]\w*`)

// libraryStrings returns every string literal in the library's own code.
func libraryStrings(t *testing.T) (literals []string) {
	t.Helper()
	read := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING {
				literals = append(literals, text)
			}
		}
		return err
	}
	for _, dir := range []string{"../../graph", "../../train"} {
		if err := filepath.WalkDir(dir, read); err != nil {
			t.Fatal(err)
		}
	}
	return literals
}

func TestTheLibrarySpeaksOfSettingsAndTheCommandOfFlags(t *testing.T) {
	flag := regexp.MustCompile(`--[a-z]`)
	reworded := 0
	for _, text := range libraryStrings(t) {
		if flag.MatchString(text) {
			t.Errorf("the library names a flag: %s", text)
		}
		if settingName.MatchString(inFlags(text)) {
			t.Errorf("the command would name a setting: %s", inFlags(text))
		}
		if inFlags(text) != text {
			reworded++
		}
	}
	if reworded == 0 {
		t.Error("no string that names a setting was found")
	}
}
