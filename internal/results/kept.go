package results

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A script is small, and its author goes on editing it, so a results folder keeps a copy of each. The copy's name has a
// part of its hash, which tells apart two scripts of one name, and a copy from any file of the user's.
var (
	copyName   = regexp.MustCompile(`^\w[\w-]*-[0-9a-f]{8}\.star$`)
	unportable = regexp.MustCompile(`^-|[^\w-]`)
)

// KeptInput returns the input for a script with some content, of which the results are to keep a copy.
func KeptInput(file, path string, content []byte) Input {
	const longestStem = 64
	sum := sha256.Sum256(content)
	hash := hex.EncodeToString(sum[:])
	stem := strings.TrimSuffix(file[strings.LastIndexAny(file, `/\`)+1:], ".star")
	stem = unportable.ReplaceAllString(stem, "_")
	if stem == "" || len(stem) > longestStem {
		stem = "script"
	}
	return Input{File: file, Path: path, SHA256: hash, Copy: stem + "-" + hash[:8] + ".star", content: string(content)}
}

func isCopy(name string) bool { return copyName.MatchString(name) }

// SchemeTitle returns the kind of a run's scheme, followed by its script's main file if it has one.
func SchemeTitle(kind string, inputs []Input) string {
	if i := slices.IndexFunc(inputs, func(in Input) bool { return in.Copy != "" }); i >= 0 {
		return kind + " " + inputs[i].File
	}
	return kind
}

// HasScript reports whether a script was among the inputs.
func (r *Run) HasScript() bool { return len(r.copies()) > 0 }

// copies lists the scripts that a folder keeps, each once.
func (r *Run) copies() (names []string) {
	for _, input := range r.Inputs {
		if isCopy(input.Copy) && !slices.Contains(names, input.Copy) {
			names = append(names, input.Copy)
		}
	}
	return names
}

func writeCopies(files Files, run *Run) (err error) {
	for _, name := range run.copies() {
		input := run.Inputs[slices.IndexFunc(run.Inputs, func(in Input) bool { return in.Copy == name })]
		err = errors.Join(err, writeFile(files, name, []byte(input.content)))
	}
	return err
}
