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
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/internal/results"
)

// A List is what a file of jobs holds.
type List struct {
	Jobs  []workload.Job
	Sites []string // in the order of their numbers, for a format that has no names
	Cores int      // the machine's size; 0 if unknown

	Resources []string // the names of the entries of the jobs' needs
	Calendar  workload.Calendar
}

// noticeOfResources is for a format that has no room for them.
func (l *List) noticeOfResources(format string) []string {
	var names []string
	for _, r := range resourcesOf(l.Jobs, l.Resources) {
		names = append(names, r.Name)
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s has no room for the resources that jobs ask for (%s), so they are left out; .csv keeps them",
		format, strings.Join(names, ", "))}
}

// noticeOfCalendar is for a format that has no room for it.
func (l *List) noticeOfCalendar(format string) []string {
	var keys []string
	if l.Calendar.Zero != nil {
		keys = append(keys, `"time_zero: `+seconds(*l.Calendar.Zero)+`"`)
	}
	if l.Calendar.Zone != "" {
		keys = append(keys, `"time_zone: `+string(l.Calendar.Zone)+`"`)
	}
	if keys == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s has no room for the trace's start and zone, which .swf keeps; to align the file, give %s",
		format, strings.Join(keys, " and "))}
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
			notices = slices.Concat(writeSWF(buffer, list), list.noticeOfResources("SWF"),
				list.noticeOfBags("SWF"), list.noticeOfData("SWF"))
		case ".json":
			notices = writeBatsim(buffer, list, strings.HasSuffix(name, batsim5Ending))
			const batsim = "Batsim's format"
			notices = slices.Concat(notices, list.noticeOfResources(batsim), list.noticeOfCalendar(batsim),
				list.noticeOfBags(batsim), list.noticeOfData(batsim))
		default:
			writeCSV(buffer, list)
			notices = append(list.noticeOfCalendar("CSV"), list.noticeOfBagEstimates()...)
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

// headerOf names a resource's column so that it is known for one even without a scenario.
func headerOf(resource string, all []string) string {
	if resource == workload.GPU && !slices.ContainsFunc(all, func(name string) bool { return sheet.Name(name) == "gpus" }) {
		return "gpus"
	}
	return "gres/" + resource
}

func writeCSV(out *bufio.Writer, list List) {
	rows := csv.NewWriter(out)
	header := strings.Fields("id submit run_time cores estimate memory user group queue site")
	hasBags := bagsOf(list.Jobs) != nil
	if hasBags {
		header = append(header, "bag")
	}
	hasData := dataOf(list.Jobs) != nil
	if hasData {
		header = append(header, "data (B)")
	}
	resources := resourcesOf(list.Jobs, list.Resources)
	for _, r := range resources {
		header = append(header, headerOf(r.Name, list.Resources))
	}
	_ = rows.Write(header)
	owner := func(id int32) string { return strings.TrimPrefix(strconv.Itoa(int(max(id, -1))), "-1") }
	for _, j := range list.Jobs {
		row := []string{
			results.Inert(j.ID), seconds(j.Submit), seconds(j.RunTime), strconv.Itoa(j.Cores),
			orElse(seconds(j.Estimate), ""), orElse(j.Memory.String(), ""),
			owner(j.User), owner(j.Group), owner(j.Queue), results.Inert(j.Site),
		}
		if hasBags {
			row = append(row, results.Inert(j.Bag))
		}
		if hasData {
			row = append(row, dataCell(&j))
		}
		for _, r := range resources {
			row = append(row, strconv.FormatInt(needOf(&j, r.index), 10))
		}
		_ = rows.Write(row)
	}
	rows.Flush()
}

func isNumber(text string) bool {
	n, err := strconv.ParseInt(text, 10, 53)
	return err == nil && strconv.FormatInt(n, 10) == text
}

func writeSWF(out *bufio.Writer, list List) (notices []string) {
	jobs, sites := list.Jobs, list.Sites
	_, _ = fmt.Fprintf(out, "; Version: 2.2\n%s\n; MaxJobs: %d\n", workload.OwnSWF, len(jobs))
	if list.Cores > 0 {
		_, _ = fmt.Fprintf(out, "; MaxProcs: %d\n", list.Cores)
	}
	if zero := list.Calendar.Zero; zero != nil {
		_, _ = fmt.Fprintf(out, "; UnixStartTime: %s\n", seconds(*zero))
	}
	if zone := list.Calendar.Zone; zone != "" {
		_, _ = fmt.Fprintf(out, "; TimeZoneString: %s\n", zone)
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
