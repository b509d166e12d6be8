package results

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/nodes"
)

// plainName is the form of a counter's or a table's name. It is safe as a column and as a file on any system.
var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

const plainNameRule = "use up to 64 lower-case letters, digits and underscores, beginning with a letter"

// IsSchemeTable reports whether a scheme may have a table in a file of this name.
func IsSchemeTable(file string) bool {
	name, isCSV := strings.CutSuffix(file, ".csv")
	return isCSV && plainName.MatchString(name) && !slices.Contains(resultFiles, file)
}

// schemeOutput is the counters and the tables that a brokering scheme adds to the results.
type schemeOutput struct {
	files    Files
	hasBags  bool // whether the run writes bags.csv
	counters map[string]float64
	tables   map[string]*schemeTable // by name, without the file's ending
}

type schemeTable struct {
	*table
	columns []string
	rows    int64
}

func (t *schemeTable) endRow() error {
	t.rows++
	return t.table.endRow()
}

func newSchemeOutput(files Files, hasBags bool) schemeOutput {
	return schemeOutput{files: files, hasBags: hasBags, counters: map[string]float64{}, tables: map[string]*schemeTable{}}
}

// A misuse is a scheme's own mistake, as opposed to a failure to write.
type misuse string

func (m misuse) Error() string { return string(m) }

func misusef(format string, args ...any) error { return misuse(fmt.Sprintf(format, args...)) }

// CheckCount refuses to begin a counter with a name or an amount that the results cannot have.
func CheckCount(name string, amount float64) error {
	return cmp.Or(checkCounterName(name), checkSum(name, amount, amount))
}

func checkCounterName(name string) error {
	if !plainName.MatchString(name) {
		return misusef("%q is no name for a counter; %s", name, plainNameRule)
	}
	return nil
}

func checkSum(name string, amount, sum float64) error {
	const most = 1e300 // so that rounding it cannot overflow
	if !(math.Abs(sum) < most) {
		return misusef("adding %v leaves the counter %s with no finite value", amount, name)
	}
	return nil
}

func (o *schemeOutput) count(i *nodes.Increment) error {
	sum, known := o.counters[i.Counter]
	if !known {
		if err := checkCounterName(i.Counter); err != nil {
			return err
		}
	}
	sum += i.Amount
	if err := checkSum(i.Counter, i.Amount, sum); err != nil {
		return err
	}
	o.counters[i.Counter] = sum
	return nil
}

func (o *schemeOutput) addRow(row *nodes.Row) error {
	t, err := o.open(row.Table)
	if err != nil || row.Cells == nil {
		return err
	}
	if len(row.Cells) != len(t.columns) {
		return misusef("a row of the table %s has %d cells for its %d columns", row.Table.Name, len(row.Cells), len(t.columns))
	}
	for i, cell := range row.Cells {
		if row.IsText[i] {
			cell = escape(cell)
		}
		if cell == "" && len(row.Cells) == 1 {
			cell = `""` // readers pass over an empty line
		}
		t.word(cell)
	}
	return t.endRow()
}

// open returns a table, and makes its file if it is new.
func (o *schemeOutput) open(declared *nodes.Table) (*schemeTable, error) {
	if t := o.tables[declared.Name]; t != nil {
		if !slices.Equal(t.columns, declared.Columns) {
			return nil, misusef("two tables with different columns have the name %s; rename one", declared.Name)
		}
		return t, nil
	}
	if !plainName.MatchString(declared.Name) {
		return nil, misusef("%q is no name for a table; %s", declared.Name, plainNameRule)
	}
	if !IsSchemeTable(declared.Name + ".csv") {
		return nil, misusef("the name %s is that of a standard table; choose another", declared.Name)
	}
	if o.hasBags && declared.Name+".csv" == BagsFile {
		return nil, misusef("the name %s is that of a standard table in a scenario with bags; choose another", declared.Name)
	}
	if len(declared.Columns) == 0 {
		return nil, misusef("the table %s has no columns", declared.Name)
	}
	var header []string
	for i, column := range declared.Columns {
		if column == "" || slices.Contains(declared.Columns[:i], column) {
			return nil, misusef("column %d of the table %s needs a name of its own", i+1, declared.Name)
		}
		header = append(header, escape(column))
	}
	file, err := newTable(o.files, declared.Name+".csv", strings.Join(header, ","))
	if err != nil {
		return nil, err
	}
	o.tables[declared.Name] = &schemeTable{table: file, columns: declared.Columns}
	return o.tables[declared.Name], nil
}

// finish closes the tables, and puts them and the counters into the summary.
func (o *schemeOutput) finish(s *Summary) (err error) {
	s.Counters = map[string]float64{}
	for name, sum := range o.counters {
		s.Counters[name] = Rounded(sum)
	}
	s.Tables = map[string]int64{}
	for _, name := range slices.Sorted(maps.Keys(o.tables)) {
		s.Tables[name+".csv"] = o.tables[name].rows
		err = errors.Join(err, o.tables[name].close())
	}
	return err
}
