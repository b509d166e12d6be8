package results

import (
	"io"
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
	LedgerFile  = "economy.csv" // if users have brokers, as is the next
	UsersFile   = "users.csv"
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

// resultFiles is in the order in which they are put in place. The run file marks a folder as ours,
// and the summary or the experiment marks it as finished.
var resultFiles = []string{
	RunFile, ScenarioFile, JobsFile, AttemptsFile, MigrationsFile, NodesFile, TimelineFile, QueuesFile, OutagesFile, LedgerFile, UsersFile,
	RunsFile, SettingsFile, OriginsFile,
	SummaryFile, ExperimentFile, ReportFile,
}

// Repeatable lists the files that follow from the scenario alone.
func Repeatable() []string {
	return slices.DeleteFunc(slices.Clone(resultFiles), func(name string) bool { return name == RunFile || name == ScenarioFile || name == ReportFile })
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
