package configs

import (
	"embed"
	"strings"
)

//go:embed *.yaml *.star
var examples embed.FS

// An Example is a commented scenario or script that ships with the program.
type Example struct {
	Name    string // of its file, without the ending
	Summary string // its first line
	Text    []byte
}

// Examples returns the shipped scenarios, in order of name.
func Examples() []Example { return shipped(".yaml") }

// Scripts returns the shipped brokering scripts, in order of name. Their files end in ".star".
func Scripts() []Example { return shipped(".star") }

func shipped(ending string) (all []Example) {
	files, _ := examples.ReadDir(".") // embedded files cannot fail to be read
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ending); ok {
			text, _ := examples.ReadFile(file.Name())
			first, _, _ := strings.Cut(string(text), "\n")
			all = append(all, Example{name, strings.Trim(first, "# \r"), text})
		}
	}
	return all
}
