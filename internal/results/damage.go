package results

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"
)

var (
	errAltered  = errors.New("the file is cut or altered, for its checksum is not the one that was stored")
	errUnlisted = errors.New("the file is not among those that " + RunFile + " lists")
)

// findDamage returns an error for each file that is not as it was written. The report does not count, since nothing
// reads it.
func (s *Stored) findDamage() []error {
	var found []error
	switch text, err := os.ReadFile(s.Path(RunFile)); {
	case err != nil:
		found = append(found, damaged(s.Path(RunFile), err))
	case s.Run.Files == nil && !bytes.Contains(text, []byte(checksumKey)):
		found = s.checkWithoutChecksums()
	case !matchesItsChecksum(text):
		found = append(found, damaged(s.Path(RunFile), errAltered)) // its list cannot be trusted
	default:
		found = s.checkListedFiles()
	}
	found = slices.DeleteFunc(found, func(err error) bool { return err == nil })
	// Two checks may both fail to read one file.
	return slices.CompactFunc(found, func(a, b error) bool { return a.Error() == b.Error() })
}

func (s *Stored) checkListedFiles() (found []error) {
	for _, name := range slices.Sorted(maps.Keys(s.Run.Files)) {
		if sum, err := checksumOfFile(s.Path(name)); err != nil {
			found = append(found, damaged(s.Path(name), err))
		} else if sum != s.Run.Files[name] {
			found = append(found, damaged(s.Path(name), errAltered))
		}
	}
	// Readers take these files if they are there, so one of another run would change what they tell.
	optional := append([]string{SummaryFile, QueuesFile, OutagesFile}, AddedFiles...)
	for _, name := range optional {
		if s.Has(name) && s.Run.Files[name] == "" {
			found = append(found, damaged(s.Path(name), errUnlisted))
		}
	}
	return found
}
