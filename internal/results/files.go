package results

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// The files of a run's folder.
const (
	JobsFile       = "jobs.csv"
	AttemptsFile   = "attempts.csv"
	MigrationsFile = "migrations.csv"
	NodesFile      = "nodes.csv"
	TimelineFile   = "timeline.csv"
	SummaryFile    = "summary.json"

	QueuesFile  = "queues.csv"  // if a node has queues
	OutagesFile = "outages.csv" // if the scenario has any

	// These are there if messages or decisions cost time. No scheme's table has a hyphen, so none can have their names.
	ServersFile = "server-load.csv"
	BacklogFile = "server-backlog.csv"

	ResourcesFile = "resource-use.csv" // if the grid has named resources; the hyphen is for the same reason
	LinksFile     = "link-load.csv"    // if jobs have data; likewise

	MessageTimelineFile = "message-timeline.csv" // unless an earlier build wrote the folder; it too needs its hyphen

	// BagsFile is there if the scenario has bags. In any other run a scheme may have a table of this name, so it is not
	// among resultFiles, and takes its place in a folder as a scheme's table does.
	BagsFile = "bags.csv"
)

// The economy's tables. They are a scheme's own like any other, but the report draws them.
const (
	LedgerFile = "economy.csv"
	UsersFile  = "users.csv"
)

// The files of an experiment's folder.
const (
	RunsFile       = "runs.csv"
	SettingsFile   = "summary.csv"
	OriginsFile    = "origins.csv"
	ExperimentFile = "experiment.json"
)

// The files of both.
const (
	ScenarioFile = "scenario.yaml"
	RunFile      = "run.json"
	ReportFile   = "report.html"
)

// The subfolders of a report.
const (
	FiguresFolder = "figures"
	TablesFolder  = "tables"
)

// resultFiles is the standard files, in the order in which they are put in place. The run file marks a folder
// as ours, and the summary or the experiment marks it as finished.
var resultFiles = []string{
	RunFile, ScenarioFile, JobsFile, AttemptsFile, MigrationsFile, NodesFile, TimelineFile, QueuesFile, OutagesFile,
	ServersFile, BacklogFile, ResourcesFile, LinksFile, MessageTimelineFile,
	RunsFile, SettingsFile, OriginsFile,
	SummaryFile, ExperimentFile, ReportFile,
}

// AddedFiles is the tables that the first builds of format 1 did not write.
var AddedFiles = []string{ServersFile, BacklogFile, ResourcesFile, LinksFile, MessageTimelineFile}

// withSchemeTables returns resultFiles with a scheme's tables and scripts in their place, after the standard tables of a run.
func withSchemeTables(names []string) []string {
	tables := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsSchemeTable(name) && !isCopy(name) })
	slices.Sort(tables)
	return slices.Insert(slices.Clone(resultFiles), slices.Index(resultFiles, RunsFile), tables...)
}

// ownFiles lists the files that may be ours in a folder. It is nil unless the folder has our run file.
func ownFiles(dir string) []string {
	text, err := os.ReadFile(filepath.Join(dir, RunFile))
	var run Run
	if err != nil || json.Unmarshal(text, &run) != nil || run.Build.Program != program {
		return nil
	}
	tables := run.schemeTables()
	if run.Files[BagsFile] != "" && !slices.Contains(tables, BagsFile) {
		tables = append(tables, BagsFile)
	}
	return withSchemeTables(slices.Concat(tables, run.copies()))
}

// Repeatable lists the files of a folder that follow from the scenario alone. The folder need not have them all.
func Repeatable(dir string) []string {
	return slices.DeleteFunc(ownFiles(dir), func(name string) bool {
		return name == RunFile || name == ScenarioFile || name == ReportFile || isCopy(name)
	})
}

// Files is where a run's files go.
type Files interface {
	Create(name string) (io.WriteCloser, error)
}

// Discard is the Files of a run that keeps none.
type Discard struct{}

// Create implements [Files].
func (d Discard) Create(string) (io.WriteCloser, error) { return d, nil }
func (Discard) Write(p []byte) (int, error)             { return len(p), nil }

// Close implements [io.Closer].
func (Discard) Close() error { return nil }
