package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

// texts supplies inputs, and notes which it was asked for.
type texts struct {
	all   []string
	asked []int
	next  int
}

func (s *texts) want(inputs []int) error {
	s.asked = inputs
	return nil
}

func (s *texts) receiveFile(into io.Writer, _ int64) error {
	_, err := io.WriteString(into, s.all[s.asked[s.next]])
	s.next++
	return err
}

func (s *texts) inputs() (inputs []input) {
	for _, text := range s.all {
		sum := sha256.Sum256([]byte(text))
		inputs = append(inputs, input{SHA256: hex.EncodeToString(sum[:]), Size: int64(len(text))})
	}
	return inputs
}

func TestTheCacheKeepsWithinItsBoundAndFetchesOnlyWhatItLacks(t *testing.T) {
	c := newCache(t.TempDir(), 10)
	for _, step := range []struct {
		files   string
		fetched int
	}{{"aaaa bbbb aaaa", 2}, {"aaaa", 0}, {"cccc", 1}, {"aaaa cccc", 0}, {"bbbb", 1}, {"dddddddddd", 1}} {
		from := &texts{all: strings.Fields(step.files)}
		release, err := c.acquire(t.Context(), from.inputs(), from)
		for i, in := range from.inputs() {
			if text, _ := os.ReadFile(c.path(in.SHA256)); err != nil || string(text) != from.all[i] {
				t.Errorf("%s is %q; error %v", from.all[i], text, err)
			}
		}
		if entries, _ := os.ReadDir(c.dir); len(from.asked) != step.fetched || len(entries) > 2 {
			t.Errorf("%s: fetched %v, and holds %d files", step.files, from.asked, len(entries))
		}
		release()
	}
}

func TestAFileInUseStaysAndADamagedOneIsFetchedAgain(t *testing.T) {
	c := newCache(t.TempDir(), 5)
	first := &texts{all: []string{"aaaa"}}
	second := &texts{all: []string{"bbbb"}}
	_, _ = c.acquire(t.Context(), first.inputs(), first)
	release, err := c.acquire(t.Context(), second.inputs(), second)
	release()
	path := c.path(first.inputs()[0].SHA256)
	if entries, _ := os.ReadDir(c.dir); err != nil || len(entries) != 1 || os.Truncate(path, 2) != nil {
		t.Fatalf("error %v; the cache holds %v", err, entries)
	}
	first.next = 0
	_, err = c.acquire(t.Context(), first.inputs(), first)
	if text, _ := os.ReadFile(path); err != nil || string(text) != "aaaa" {
		t.Errorf("error %v; the file is %q", err, text)
	}
}

func TestTheCacheTakesNothingButWhatAHashNames(t *testing.T) {
	c, from := newCache(t.TempDir(), 10), &texts{all: []string{"aaaa"}}
	changed := from.inputs()
	from.all[0] = "aaab"
	if _, err := c.acquire(t.Context(), changed, from); !errors.Is(err, ErrChanged) {
		t.Errorf("error %v", err)
	}
	for want, in := range map[string]input{
		"not a hash":   {SHA256: "../elsewhere"},
		"--cache-size": {SHA256: changed[0].SHA256, Size: 11},
	} {
		if _, err := c.acquire(t.Context(), []input{in}, from); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %s", err, want)
		}
	}
	if entries, _ := os.ReadDir(c.dir); len(entries) > 0 {
		t.Errorf("the cache holds %v", entries)
	}
}
