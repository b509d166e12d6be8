package gridweave

import (
	"os"
	"regexp"
	"testing"
)

// The manual names a release of Go without its patch number, so the modules must build with that release's first patch.
func TestTheModulesAskForTheGoThatTheManualNames(t *testing.T) {
	find := func(path, pattern string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found := regexp.MustCompile(pattern).FindSubmatch(text)
		if found == nil {
			t.Fatalf("%s names no version of Go", path)
		}
		return string(found[1])
	}
	for _, page := range []string{"README.md", "docs/installing.md"} {
		want := find(page, `\bGo\s+(1\.\d+)`) + ".0"
		for _, module := range []string{"go.mod", "examples/go.mod", "examples/go.work"} {
			if got := find(module, `(?m)^go (\S+)`); got != want {
				t.Errorf("%s asks for Go %s, but %s promises %s", module, got, page, want)
			}
		}
	}
}
