// Release builds the archives of a release, and their checksums. Run it at the top of a checkout:
//
//	go run ./internal/tools/release [-o DIR] [OS/ARCH ...]
//
// The version is the one that Go takes from git: the commit's tag, or else its time and hash.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	// Git ignores bin/. Archives anywhere else would mark the next program as built from a changed tree.
	dir := flag.String("o", filepath.Join("bin", "release"), "write the archives to `DIR`")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = platforms
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := release(ctx, *dir, targets)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func release(ctx context.Context, dir string, targets []string) error {
	for _, target := range targets {
		if !slices.Contains(platforms, target) {
			return fmt.Errorf("%q is not a platform; use any of %s", target, strings.Join(platforms, ", "))
		}
	}
	documents, err := readDocuments(os.DirFS("."))
	if err != nil {
		return fmt.Errorf("%w; run this at the top of a checkout", err)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		goos, goarch, _ := strings.Cut(target, "/")
		p, err := compile(ctx, goos, goarch)
		if err != nil {
			return fmt.Errorf("building for %s: %w", target, err)
		}
		a := archive{
			folder:   strings.Join([]string{"gridweave", p.version, goos, goarch}, "_"),
			files:    append([]file{p.file}, documents...),
			modified: p.committed,
		}
		name, write := a.formatFor(goos)
		var packed bytes.Buffer
		if err := write(&packed); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), packed.Bytes(), 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(packed.Bytes()), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o666)
}
