package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
)

const resultsDir = "results"

// newDir makes a folder for a run that has named none. Making it is what keeps two runs of one second apart.
func newDir(scenarioPath string) (string, error) {
	return numberedDir(scenarioPath, time.Now().Format("-20060102-150405"), func(string) bool { return false })
}

// numberedDir returns the first folder of a series that is new, or suits.
func numberedDir(scenarioPath, suffix string, suits func(dir string) bool) (string, error) {
	first := filepath.Join(resultsDir, strings.TrimSuffix(filepath.Base(scenarioPath), filepath.Ext(scenarioPath))+suffix)
	_ = os.Mkdir(resultsDir, 0o777) // any failure shows below
	for dir, n := first, 2; ; dir, n = fmt.Sprint(first, "-", n), n+1 {
		switch err := os.Mkdir(dir, 0o777); {
		case err == nil || suits(dir):
			return dir, nil
		case !errors.Is(err, fs.ErrExist):
			return "", config.Invalidf(dir, "cannot write results here: %v; choose another folder with -o", errors.Unwrap(err))
		}
	}
}

// releaseDir removes a folder that has stayed empty, and then its parent if that is.
func releaseDir(dir string) {
	if os.Remove(dir) == nil {
		_ = os.Remove(resultsDir)
	}
}
