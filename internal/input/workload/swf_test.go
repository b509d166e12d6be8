package workload

import (
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

const (
	oneTrace = "{nodes: [{}], workloads: [{file: t.swf}]}"
	clean    = `; MaxProcs: 8
1 0 -1 10 4 -1 -1 2 20 512 1 7 8 -1 9 1 -1 -1
2 1356996147.000001 -1 0.25 1 3.5 -1 1 30 -1 1 -1 -1 -1 -1 2 -1 -1
`
)

func gzipped(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write([]byte(text)); errors.Join(err, w.Close()) != nil {
		panic(err)
	}
	return out.Bytes()
}

func TestAFileAsPeopleSaveItGivesTheCleanFilesJobs(t *testing.T) {
	want := []record{
		{runTime: 10e6, estimate: 20e6, cores: 2, memory: 1 << 20, user: 7, group: 8, queue: 9},
		{submit: 1356996147_000001, runTime: 250_000, estimate: 30e6, cores: 1, position: 1, user: -1, group: -1, queue: -1},
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "gzipped": string(gzipped(clean)), "byte-order mark": "\uFEFF" + clean, "UTF-16": wide,
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"tabs": strings.ReplaceAll(clean, " ", "\t"), "padded": strings.ReplaceAll(clean, "\n", " \n\n   "),
		"no last newline": strings.TrimSpace(clean), "exponents": strings.Replace(clean, " 10 ", " 1e+01 ", 1),
		"Latin-1 comment": "; \xc5ke\n" + clean,
	} {
		if set := mustOpen(t, oneTrace, []byte(text)); !slices.Equal(recordsAt(set, 0), want) || len(set.Notices) > 0 {
			t.Errorf("%s: %+v with notices %q", name, recordsAt(set, 0), set.Notices)
		}
	}
}

func TestEveryOddRecordIsCountedAndNoticed(t *testing.T) {
	set := mustOpen(t, "{nodes: [{}], workloads: [{file: t.swf, on_error: skip}]}", []byte(`
1 10 -1 5  3 -1 -1 -1  9 -1 1 1 1 -1 1 -1 -1 -1
2 10 -1 5 -1 -1 -1 -1  9 -1 1 1 1 -1 1 -1 -1 -1
3 10 -1 -1 1 -1 -1  1  9 -1 1 1 1 -1 1 -1 -1 -1
4 -1 -1 5  1 -1 -1  1  9 -1 1 1 1 -1 1 -1 -1 -1
5 10 -1 0  1 -1 -1  1  9 -1 5 1 1 -1 1 -1 -1 -1
6 10 -1 5  1 -1 -1  1 -1 -1 1 1 1 -1 1 -1  5 -1
7 10 -1 5  1 -1 -1  1  4 -1 1 1 1 -1 1 -1 -1 -1 {1,2} short
1  2 -1 5  1 -1 -1  1  5 -1 1 1 1 -1 1 -1 -1 -1
9 10 -1 5  1 -1`))
	want := map[Rule]int64{}
	for _, e := range explanations {
		want[e.rule] = 1
	}
	for _, onlyInTablesOrByKeys := range []Rule{
		JobStep, NamesNumbered, CommentedOut, MoreAllocated, RoundedUp, DefaultCores, ResourcesFromAllocated,
		MoreResourcesAllocated, ResourceUnknown, OutsideWindow, InRepeatedHour,
		NoTaskEstimate, LostTask, RequeuedTask, MovedTask,
	} {
		delete(want, onlyInTablesOrByKeys)
	}
	if r := set.Readings[0]; !maps.Equal(r.Counts, want) || r.Records != 9 || r.Skipped != 4 || len(set.Notices) != len(want) {
		t.Errorf("reading %+v, notices %q", r, set.Notices)
	}
	var got []string
	for _, r := range recordsAt(set, 0) {
		got = append(got, set.JobName(nodes.Key{Position: r.position})+" "+strconv.Itoa(int(r.cores))+" "+r.estimate.String())
	}
	if want := []string{"w0!1#2 1 5s", "w0!1 3 9s", "w0!5 1 9s", "w0!6 1 5s", "w0!7 1 4s"}; !slices.Equal(got, want) {
		t.Errorf("jobs %q, want %q", got, want)
	}
}

func TestBadTracesNameThePlace(t *testing.T) {
	packed := gzipped(strings.Repeat(clean, 1000))
	for want, text := range map[string]string{
		"t.swf:3: the record stops after 9 of its 18 fields": clean[:strings.Index(clean, " 30 ")+3],
		"t.swf:3: field 18 (think time) is \"-\"":            clean[:len(clean)-2],
		"t.swf:2: field 4 (run time) is \"NaN\"":             strings.Replace(clean, " 10 ", " NaN ", 1),
		"t.swf:2: field 4 (run time) is \"1x5\"":             strings.Replace(clean, " 10 ", " 1x5 ", 1),
		"t.swf:2: field 4 (run time) is 1e+30 s":             strings.Replace(clean, " 10 ", " 1e30 ", 1),
		"t.swf:2: field 8 (requested processors) is 2.5":     strings.Replace(clean, " 2 20 ", " 2.5 20 ", 1),
		"t.swf: 95 more records":                             strings.Repeat("a b c\n", 100),
		"cut off or damaged":                                 string(packed[:len(packed)/2]),
		"is cut off or damaged (gzip: invalid checksum)":     string(packed[:len(packed)-8]) + "12345678",
		"unpack it":               "BZh91AY",
		"workload w0 has no jobs": "; only a header\n",
	} {
		if _, err := open(t, oneTrace, []byte(text)); !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %s", err, want)
		}
	}
	if _, err := open(t, "{nodes: [{}], workloads: [{file: t.swf, on_error: skip}]}", packed[:len(packed)/2]); err == nil {
		t.Error("on_error: skip hid a cut-off archive")
	}
}

func TestPartitionKIsTheKthNode(t *testing.T) {
	set := mustOpen(t, "{nodes: [{count: 2}], workloads: [{file: t.swf, node_from: partition, start_at: 5s}]}", []byte(clean))
	a, b := recordsAt(set, 0), recordsAt(set, 1)
	if len(a) != 1 || len(b) != 1 || a[0].submit != 5e6 || b[0].submit != 1356996152_000001 {
		t.Errorf("jobs %+v and %+v", a, b)
	}
	_, err := open(t, "{nodes: [{}], workloads: [{file: t.swf, node_from: partition}]}", []byte(clean))
	if err == nil || !strings.Contains(err.Error(), "t.swf:3: partition 2 is no node") {
		t.Errorf("error %v", err)
	}
}

func TestTracesThatDoNotOverlapGetANotice(t *testing.T) {
	for other, want := range map[string]int{
		"file: t.swf, start_at: 20000d": 1, "file: t.swf, start_at: 1d": 0, "model: lublin, duration: 9d, start_at: 20000d": 1,
	} {
		if set := mustOpen(t, "{nodes: [{}], workloads: [{file: t.swf}, {"+other+"}]}", []byte(clean)); len(set.Notices) != want {
			t.Errorf("%s: notices %q", other, set.Notices)
		}
	}
}

func TestNumbersAreReadAsStrconvReadsThem(t *testing.T) {
	random := clock.NewStream(1, "test", "numbers")
	for range 200_000 {
		word := make([]byte, 1+random.IntN(18))
		for i := range word {
			const alphabet = "01234567890123456789012345678901234567890123456789..-e"
			word[i] = alphabet[random.IntN(len(alphabet))]
		}
		got, _, ok := parseNumber(word)
		if want, err := strconv.ParseFloat(string(word), 64); ok != (err == nil) || ok && got != want {
			t.Fatalf("%s: %v, %v; want %v, %v", word, got, ok, want, err)
		}
	}
}

func TestShakingMovesSubmissionsALittleAndByTheSeed(t *testing.T) {
	shaken := func(seed string) []record {
		scenario := "{seed: " + seed + ", nodes: [{}], workloads: [{file: t.swf, shake: 1m}]}"
		return recordsAt(mustOpen(t, scenario, []byte(strings.Repeat(clean, 500))), 0)
	}
	jobs := shaken("1")
	const late = 1356996147
	first, last := jobs[500].submit.Seconds(), jobs[999].submit.Seconds()
	if jobs[0].submit != 0 || first < late-60 || first > late-55 || last < late+55 || last > late+60.1 {
		t.Errorf("submissions from %v, and from %v to %v", jobs[0].submit, first, last)
	}
	if !slices.Equal(jobs, shaken("1")) || slices.Equal(jobs, shaken("2")) {
		t.Error("the shaking does not follow the seed")
	}
}

func TestTheDeclaredSizeMayHaveMarksForThousands(t *testing.T) {
	for size, want := range map[string]int{
		"1600": 1600, "1,600": 1600, "1 600": 1600, "163.840": 163840, "1,048,576": 1048576, "160 (80 x 2)": 160, "16 1024": 16,
	} {
		got, err := readText(t, []byte("; MaxProcs: "+size+"\n1 0 0 10 1 -1 -1 1 -1 -1 1 1 1 -1 1 1 -1 -1\n"), config.Workload{})
		if err != nil || got.Declared != want {
			t.Errorf("MaxProcs: %s gives %d and %v, want %d", size, got.Declared, err, want)
		}
	}
}
