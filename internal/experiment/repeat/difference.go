package repeat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/results"
)

// A comparer finds where a repeat differs from the original.
type comparer struct {
	// If the original is of another build, the repeat may have more columns and keys, and may word its texts otherwise.
	otherBuild bool
}

// ignoresColumn passes over a sweep's names for its runs, which depend on the build, and over its errors, which
// name places in the scenario as it was given. A run that fails only once still differs in its other cells.
func (c comparer) ignoresColumn(file, column string) bool {
	return file == results.RunsFile && (column == "run" || column == "error") || c.otherBuild && column == "reason"
}

// ignoresKey always passes over the notices. They are remarks on the scenario as it was given, and the stored one
// has its defaults filled in and its idle keys left out. The digest covers the wording of reasons, and adds nothing
// to a comparison of every cell. Another build's policies and schemes may have further abilities.
func (c comparer) ignoresKey(path string) bool {
	return path == ".notices" || c.otherBuild && (path == ".verdict" || path == ".digest" || path == ".traits")
}

// firstDifference describes where a file of the repeat first differs from the original's, or returns "".
func (c comparer) firstDifference(old, again *results.Stored, name string) (string, error) {
	if !old.Has(name) {
		return old.Path(name) + ": the file is missing", nil
	}
	if filepath.Ext(name) == ".json" {
		var before, after json.RawMessage
		if err := cmp.Or(old.ReadJSON(name, &before), again.ReadJSON(name, &after)); err != nil {
			return "", err
		}
		if difference := c.firstValue("", before, after); difference != "" {
			return old.Path(name) + ": " + difference, nil
		}
		return "", nil
	}
	before, after := old.Read(name), again.Read(name)
	difference := c.firstRow(name, before, after)
	if err := before.Close(); err != nil {
		difference = err.Error() // a file that cannot be read differs from one that can
	}
	return difference, after.Close()
}

func (c comparer) firstRow(file string, before, after *results.Reader) string {
	for _, column := range before.Columns {
		if !after.Has(column) {
			return fmt.Sprintf("%s: the repeat has no column %q", before.Place(), column)
		}
	}
	for i, column := range after.Columns {
		// Columns are only ever added after those of the digest.
		if !before.Has(column) && (!c.otherBuild || i < results.DigestColumns(file)) {
			return fmt.Sprintf("%s: the column %q is missing", before.Place(), column)
		}
	}
	for {
		switch more, moreAgain := before.Next(), after.Next(); {
		case !more && !moreAgain:
			return ""
		case !more:
			return before.Place() + ": the table ends here, and the repeat goes on" + subject(after)
		case !moreAgain:
			return before.Place() + ": the repeat ends before this row" + subject(before)
		}
		for _, column := range before.Columns {
			if was, is := before.Text(column), after.Text(column); was != is && !c.ignoresColumn(file, column) {
				return fmt.Sprintf("%s%s: %s was %q, and is now %q", before.Place(), subject(before), column, was, is)
			}
		}
	}
}

// subject says what a row is about.
func subject(r *results.Reader) string {
	switch {
	case r.Has("job_id") && r.Has("workload_name"):
		return " (job " + r.JobName() + ")"
	case r.Has("bag_id") && r.Has("workload_name"):
		return " (bag " + r.Text("workload_name") + "!" + r.Text("bag_id") + ")"
	case r.Has("label") && r.Has("seed"):
		return " (" + r.Text("label") + ", seed " + r.Text("seed") + ")"
	case r.Has("label"):
		return " (" + r.Text("label") + ")"
	case r.Has("node"):
		return " (node " + r.Text("node") + ")"
	}
	return ""
}

func (c comparer) firstValue(path string, before, after json.RawMessage) string {
	var oldKeys, newKeys map[string]json.RawMessage
	var oldItems, newItems []json.RawMessage
	switch {
	case json.Unmarshal(before, &oldKeys) == nil && json.Unmarshal(after, &newKeys) == nil && oldKeys != nil:
		keys := slices.Collect(maps.Keys(oldKeys))
		if !c.otherBuild {
			keys = slices.AppendSeq(keys, maps.Keys(newKeys))
		}
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			if d := c.firstValue(path+"."+key, oldKeys[key], newKeys[key]); d != "" && !c.ignoresKey(path+"."+key) {
				return d
			}
		}
	case json.Unmarshal(before, &oldItems) == nil && json.Unmarshal(after, &newItems) == nil &&
		oldItems != nil && len(oldItems) == len(newItems):
		for i := range oldItems {
			if d := c.firstValue(path+"."+strconv.Itoa(i), oldItems[i], newItems[i]); d != "" {
				return d
			}
		}
	case !slices.Equal(before, after):
		brief := func(value json.RawMessage) string {
			return fmt.Sprintf("%.80s", cmp.Or(strings.Join(strings.Fields(string(value)), " "), "absent"))
		}
		return fmt.Sprintf("%s was %s, and is now %s", strings.TrimPrefix(path, "."), brief(before), brief(after))
	}
	return ""
}
