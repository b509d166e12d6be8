package cmd

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFileThatIsReplacedKeepsItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private.csv")
	must(0, os.WriteFile(path, []byte("old"), 0o600))
	want := must(os.Stat(path)).Mode()
	must(0, writeWhole(path, []byte("new"), true))
	if mode, text := must(os.Stat(path)).Mode(), must(os.ReadFile(path)); mode != want || string(text) != "new" {
		t.Errorf("the file has the mode %v and the text %q, want %v and the new text", mode, text, want)
	}
}
