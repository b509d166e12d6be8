package traces

import (
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/internal/results"
)

// A List is what a file of jobs holds.
type List struct {
	Jobs  []workload.Job
	Sites []string // in the order of their numbers, for a format that has no names
	Cores int      // the machine's size; 0 if unknown
}

// A Writer writes one format. Its notices say what the format could not hold.
type Writer func(out io.Writer, list List) (notices []string, err error)

// WriterFor returns the writer for the format that a file's name ends in.
func WriterFor(path string) (Writer, error) {
	name, zipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	format := filepath.Ext(name)
	if format != ".swf" && format != ".csv" && format != ".json" {
		return nil, config.Invalidf(path, "the name does not say which format to write; "+
			"end it in .csv, .swf or .json (for Batsim), and then .gz if you like")
	}
	return func(out io.Writer, list List) (notices []string, _ error) {
		finish := func() error { return nil }
		if zipped {
			zipper := gzip.NewWriter(out)
			out = zipper
			finish = zipper.Close
		}
		buffer := bufio.NewWriter(out) // Flush returns the first error, so no single write is checked
		switch format {
		case ".swf":
			notices = writeSWF(buffer, list.Jobs, list.Sites, list.Cores)
		case ".json":
			notices = writeBatsim(buffer, list, strings.HasSuffix(name, batsim5Ending))
		default:
			writeCSV(buffer, list.Jobs)
		}
		return notices, errors.Join(buffer.Flush(), finish())
	}, nil
}

func seconds[T clock.Time | clock.Duration](t T) string {
	return string(quantity.AppendMillionths(nil, int64(t)))
}

// orElse returns the format's word for unknown in place of a 0.
func orElse(text, unknown string) string {
	if text == "0" {
		return unknown
	}
	return text
}

func writeCSV(out *bufio.Writer, jobs []workload.Job) {
	rows := csv.NewWriter(out)
	_ = rows.Write(strings.Fields("id submit run_time cores estimate memory user group queue site"))
	owner := func(id int32) string { return strings.TrimPrefix(strconv.Itoa(int(max(id, -1))), "-1") }
	for _, j := range jobs {
		_ = rows.Write([]string{
			results.Inert(j.ID), seconds(j.Submit), seconds(j.RunTime), strconv.Itoa(j.Cores),
			orElse(seconds(j.Estimate), ""), orElse(j.Memory.String(), ""),
			owner(j.User), owner(j.Group), owner(j.Queue), results.Inert(j.Site),
		})
	}
	rows.Flush()
}

func isNumber(text string) bool {
	n, err := strconv.ParseInt(text, 10, 53)
	return err == nil && strconv.FormatInt(n, 10) == text
}

func writeSWF(out *bufio.Writer, jobs []workload.Job, sites []string, cores int) (notices []string) {
	_, _ = fmt.Fprintf(out, "; Version: 2.2\n%s\n; MaxJobs: %d\n", workload.OwnSWF, len(jobs))
	if cores > 0 {
		_, _ = fmt.Fprintf(out, "; MaxProcs: %d\n", cores)
	}
	partitions := map[string]string{"": "-1"}
	named := slices.ContainsFunc(sites, func(site string) bool { return site != "" && !isNumber(site) })
	for i, site := range sites {
		if site != "" && named {
			partitions[site] = strconv.Itoa(i + 1)
			_, _ = fmt.Fprintf(out, "; Partition: %d %s\n", i+1, site)
		} else if site != "" {
			partitions[site] = site
		}
	}
	renumber := slices.ContainsFunc(jobs, func(j workload.Job) bool { return !isNumber(j.ID) })
	if renumber {
		notices = append(notices, "SWF has only numbers for ids, so the jobs are numbered from 1")
	}
	for i, j := range jobs {
		if renumber {
			j.ID = strconv.Itoa(i + 1)
		}
		memory := strconv.FormatFloat(float64(j.Memory)/1024/float64(j.Cores), 'f', -1, 64)
		_, _ = fmt.Fprintln(out, j.ID, seconds(j.Submit), -1, seconds(j.RunTime), j.Cores, -1, -1,
			j.Cores, orElse(seconds(j.Estimate), "-1"), orElse(memory, "-1"),
			-1, j.User, j.Group, -1, j.Queue, partitions[j.Site], -1, -1)
	}
	return notices
}
