package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"time"
)

// An archive unpacks into one folder. It records no owner and one given time, so that a commit always
// gives the same bytes.
type archive struct {
	folder   string
	files    []file
	modified time.Time
}

// formatFor chooses what the system can unpack with its own tools.
func (a archive) formatFor(goos string) (name string, write func(io.Writer) error) {
	if goos == "windows" {
		return a.folder + ".zip", a.writeZip
	}
	return a.folder + ".tar.gz", a.writeTar
}

func (a archive) writeTar(out io.Writer) error {
	compressed := gzip.NewWriter(out)
	w := tar.NewWriter(compressed)
	for _, f := range a.files {
		header := &tar.Header{
			Name: path.Join(a.folder, f.path), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: a.modified,
		}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		if _, err := w.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), compressed.Close())
}

func (a archive) writeZip(out io.Writer) error {
	w := zip.NewWriter(out)
	for _, f := range a.files {
		header := &zip.FileHeader{Name: path.Join(a.folder, f.path), Method: zip.Deflate, Modified: a.modified}
		header.SetMode(f.mode)
		entry, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return w.Close()
}
