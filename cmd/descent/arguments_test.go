package main

import (
	"bufio"
	"io"
	"os"
	"testing"
)

func TestPathsNeedNotBeUTF8(t *testing.T) {
	const data, model = "donn\xe9es.csv", "mod\xe8le.json"
	t.Chdir(t.TempDir())
	if err := os.WriteFile(data, []byte("x,y\n1,2\n2,4.1\n3,5.9\n"), 0o600); err != nil {
		t.Skip("this file system takes only UTF-8")
	}
	c := &console{Context: t.Context(), out: bufio.NewWriter(io.Discard)}
	if err := run(c, []string{"fit", data, "--save=" + model}); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(model); err != nil {
		t.Error(err)
	}
}
