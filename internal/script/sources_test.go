package script_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/results"
)

func TestAScriptMayBeSavedInAnyUsualWayAndIsKeptAsItWas(t *testing.T) {
	const script = "# Für b.\ndef on_submit(node, job):\n    move(job, node.neighbours[0])\n"
	for name, text := range map[string]string{
		"plain":           script,
		"CRLF":            strings.ReplaceAll(script, "\n", "\r\n"),
		"tabs":            strings.ReplaceAll(script, "    ", "\t"),
		"byte order mark": "\uFEFF" + script,
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(script)),
	} {
		scenario, dir := scenarioWith(t, text)
		out := filepath.Join(dir, "out")
		summary, err := gridweave.Run(t.Context(), scenario, gridweave.Options{Dir: out})
		if err != nil || summary.Migrations != 2 {
			t.Fatalf("%s: error %v, summary %+v", name, err, summary)
		}
		stored, err := results.Open(out)
		if input := summary.Inputs[0]; err != nil || must(results.HashFile(stored.Path(input.Copy))) != input.SHA256 {
			t.Errorf("%s: the copy of %+v is not the script: %v", name, input, err)
		}
	}
}
