package main

import (
	"context"
	"debug/buildinfo"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

type file struct {
	path string // with slashes
	mode fs.FileMode
	data []byte
}

// readDocuments returns all that goes with the program. Each keeps its path, so the README's links hold.
func readDocuments(checkout fs.FS) (files []file, err error) {
	roots := []string{"README.md", "docs"}
	for _, pattern := range []string{"LICEN[CS]E*", "configs/*.yaml", "configs/*.star"} {
		found, _ := fs.Glob(checkout, pattern) // only a malformed pattern fails
		roots = append(roots, found...)
	}
	for _, root := range roots {
		err := fs.WalkDir(checkout, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				return err
			}
			data, err := fs.ReadFile(checkout, path)
			files = append(files, file{path, 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

type program struct {
	file
	version   string
	committed time.Time
}

func compile(ctx context.Context, goos, goarch string) (*program, error) {
	scratch, err := os.MkdirTemp("", "gridweave-release-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	name := "gridweave"
	if goos == "windows" {
		name += ".exe"
	}
	path := filepath.Join(scratch, name)
	// Workers on different platforms accept each other only if their programs carry a version.
	build := exec.CommandContext(ctx,
		"go", "build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/gridweave")
	build.Env = append(os.Environ(),
		"CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := &program{
		file:      file{path: name, mode: 0o755},
		version:   strings.Trim(info.Main.Version, "()"),       // "(devel)" outside git
		committed: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC), // the earliest that a zip file can hold
	}
	for _, setting := range info.Settings {
		if at, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			p.committed = at
		}
	}
	p.data, err = os.ReadFile(path)
	return p, err
}
