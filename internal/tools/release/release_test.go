package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func describe(name string, info fs.FileInfo, content io.Reader) string {
	return fmt.Sprintf("%s %o %d %s", name, info.Mode(), info.ModTime().Year(), must(io.ReadAll(content)))
}

func listZip(packed []byte) (lines []string) {
	for _, f := range must(zip.NewReader(bytes.NewReader(packed), int64(len(packed)))).File {
		lines = append(lines, describe(f.Name, f.FileInfo(), must(f.Open())))
	}
	return lines
}

func listTar(packed []byte) (lines []string) {
	r := tar.NewReader(must(gzip.NewReader(bytes.NewReader(packed))))
	for header, err := r.Next(); !errors.Is(err, io.EOF); header, err = r.Next() {
		lines = append(lines, describe(must(header, err).Name, header.FileInfo(), r))
	}
	return lines
}

func TestAnArchiveHoldsTheProgramAndItsDocuments(t *testing.T) {
	checkout := fstest.MapFS{}
	const paths = "README.md LICENSE go.mod docs/a.md docs/.a.md.swp docs/b/c.svg " +
		"configs/d.yaml configs/d.go configs/trace.swf"
	for path := range strings.FieldsSeq(paths) {
		checkout[path] = &fstest.MapFile{Data: []byte(strings.ToUpper(path))}
	}
	a := archive{
		folder:   "g",
		files:    append([]file{{"program", 0o755, []byte("code")}}, must(readDocuments(checkout))...),
		modified: time.Date(2020, 6, 1, 0, 0, 0, 0, time.UTC),
	}
	want := []string{
		"g/program 755 2020 code", "g/README.md 644 2020 README.MD", "g/docs/a.md 644 2020 DOCS/A.MD",
		"g/docs/b/c.svg 644 2020 DOCS/B/C.SVG", "g/LICENSE 644 2020 LICENSE", "g/configs/d.yaml 644 2020 CONFIGS/D.YAML",
	}
	for _, format := range []struct {
		goos, name string
		list       func([]byte) []string
	}{{"windows", "g.zip", listZip}, {"darwin", "g.tar.gz", listTar}} {
		var packed bytes.Buffer
		name, write := a.formatFor(format.goos)
		must(0, write(&packed))
		if got := format.list(packed.Bytes()); name != format.name || !slices.Equal(got, want) {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func TestMistakesAreToldBeforeAnythingIsBuilt(t *testing.T) {
	t.Chdir(t.TempDir())
	for target, want := range map[string]string{
		"macos/arm64": "use any of linux/amd64",
		"linux/amd64": "at the top of a checkout",
	} {
		if err := release(t.Context(), "out", []string{target}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %s", target, err, want)
		}
	}
}
