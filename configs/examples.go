package configs

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var examples embed.FS

// An Example is a commented scenario that ships with the program.
type Example struct {
	Name    string
	Summary string // its first line
	Text    []byte
}

// Examples returns the shipped scenarios, in order of name.
func Examples() (all []Example) {
	files, _ := examples.ReadDir(".") // embedded files cannot fail to be read
	for _, file := range files {
		text, _ := examples.ReadFile(file.Name())
		first, _, _ := strings.Cut(string(text), "\n")
		all = append(all, Example{strings.TrimSuffix(file.Name(), ".yaml"), strings.Trim(first, "# \r"), text})
	}
	return all
}
