package results

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

const (
	program = "gridweave"
	module  = "github.com/gridweave/gridweave"
)

// Build identifies the program.
type Build struct {
	Program  string `json:"program"`
	Version  string `json:"version"` // a release, or a pseudo-version that names the commit, if Go recorded one
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// ThisBuild describes the running program, which may be another module's.
func ThisBuild() Build {
	b := Build{Program: program, Version: "(devel)", Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	for _, m := range modules() {
		if m.Path == module && m.Version != "" {
			b.Version = m.Version
		}
	}
	return b
}

func modules() []*debug.Module {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return []*debug.Module{{}}
	}
	// One module may hold several programs, each with its own extensions.
	return append(slices.Clone(info.Deps), &info.Main, &debug.Module{Path: info.Path, Version: info.GoVersion})
}

// NamesSource reports whether a version identifies the source that was built. "go run" records no version.
func NamesSource(version string) bool {
	return version != "" && version != "(devel)" && !strings.HasSuffix(version, "+dirty")
}

// Fingerprint is equal for two programs only if they were built from the same source. Where every
// module has a version it follows from those, and so holds across platforms. Otherwise it is the
// executable's hash.
var Fingerprint = sync.OnceValues(func() (string, error) {
	sum, all := sha256.New(), modules()
	if slices.ContainsFunc(all, func(m *debug.Module) bool {
		return !NamesSource(m.Version) || m.Replace != nil
	}) {
		path, err := os.Executable()
		if err != nil {
			return "", err
		}
		return HashFile(path)
	}
	// The main module fixes the versions of the others, of which each platform links its own set.
	for _, m := range all[len(all)-2:] {
		_, _ = fmt.Fprintln(sum, m.Path, m.Version)
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
})

// HashFile returns a file's SHA-256.
func HashFile(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file", path) // a pipe or a device might never end
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
