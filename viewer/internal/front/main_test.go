package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestFrontIsFresh(t *testing.T) {
	got, err := os.ReadFile("../../front.go")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("needs the source tree")
	}
	want, failure := generate("../../embedded")
	if err := errors.Join(err, failure); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("viewer/front.go is stale (%v): run go generate ./viewer", err)
	}
}
