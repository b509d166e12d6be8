package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

const resultsDir = "results"

// newDir makes a folder for a run that has named none. Because it creates the folder at once, two runs
// that start in the same second get different ones.
func newDir(scenarioPath string) (string, error) {
	return numberedDir(scenarioPath, time.Now().Format("-20060102-150405"), func(string) bool { return false })
}

// numberedDir returns the first folder of a numbered series that it can create, or that suits accepts.
func numberedDir(scenarioPath, suffix string, suits func(dir string) bool) (string, error) {
	name := strings.TrimSuffix(filepath.Base(scenarioPath), filepath.Ext(scenarioPath))
	first := filepath.Join(resultsDir, name+suffix)
	_ = os.Mkdir(resultsDir, 0o777) // any failure shows below
	for n := 1; ; n++ {
		dir := first
		if n > 1 {
			dir = fmt.Sprint(first, "-", n)
		}
		switch err := os.Mkdir(dir, 0o777); {
		case err == nil || suits(dir):
			return dir, nil
		case !errors.Is(err, fs.ErrExist):
			return "", config.Invalidf(dir,
				"cannot write results here: %v; choose another folder with -o", errors.Unwrap(err))
		}
	}
}

// releaseDir removes a folder that has stayed empty, and then its parent if that is empty too.
func releaseDir(dir string) {
	if os.Remove(dir) == nil {
		_ = os.Remove(resultsDir)
	}
}

// withDamage puts a folder's damage before an error that it may have caused.
func withDamage(stored *results.Stored, err error) error {
	others := slices.DeleteFunc(slices.Clone(stored.Damage), func(damage error) bool { return damage.Error() == err.Error() })
	return errors.Join(append(others, err)...)
}
