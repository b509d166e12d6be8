package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// ErrInvalid matches, through [errors.Is], every error that the user's input caused.
var ErrInvalid = errors.New("invalid input")

// Invalidf returns an error that matches [ErrInvalid]. The message should end with the remedy.
func Invalidf(place, format string, args ...any) error {
	return invalid(place + ": " + fmt.Sprintf(format, args...))
}

type invalid string

func (e invalid) Error() string        { return string(e) }
func (e invalid) Is(target error) bool { return target == ErrInvalid }

// Closest returns the choice of which a word is likely to be a misspelling, or "".
func Closest(word string, choices []string) (best string) {
	word = strings.ToLower(word)
	least := min(3, 2+len(word)/4)
	for _, c := range choices {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(c)); d < least {
			best, least = c, d
		}
	}
	return best
}

// Suggest returns the remedy for a word that is none of the choices.
func Suggest(word string, choices []string) string {
	if c := Closest(word, choices); c != "" {
		return "did you mean " + strconv.Quote(c) + "?"
	}
	return "use one of " + strings.Join(choices, ", ")
}

// suggestNode is Suggest for the names of nodes, of which there may be millions.
func suggestNode(word string, names []string) string {
	const mostListed, mostSearched = 16, 1000
	searched := names[:min(len(names), mostSearched)]
	if len(names) <= mostListed || Closest(word, searched) != "" {
		return Suggest(word, searched)
	}
	return fmt.Sprintf("use one of %s, ... %s", strings.Join(names[:3], ", "), names[len(names)-1])
}
