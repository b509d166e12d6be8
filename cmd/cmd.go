// Package cmd is the gridweave command line. A program with policies or schemes of its own gets
// all of it by calling [Main].
//
// Results go to standard output; progress, notices and logs to standard error.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/garbage"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/shutdown"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

const (
	exitDone        = 0
	exitFailure     = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// Main runs the command that the program's arguments give, and exits.
func Main(extensions ...gridweave.Extension) {
	mainWithMemory(simulation.MachineMemory(), extensions...)
}

func mainWithMemory(memory nodes.Bytes, extensions ...gridweave.Extension) {
	garbage.Pace()
	catalog, err := gridweave.NewCatalog(extensions...)
	a := &app{catalog: (*simulation.Catalog)(catalog), stdout: os.Stdout, stderr: os.Stderr, memory: memory}
	if err != nil {
		a.printToStderr("error: " + err.Error())
		os.Exit(exitFailure)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := make(chan int, 1)
	go func() { status <- execute(ctx, os.Args[1:], a) }()
	overdue := make(chan int, 1)
	context.AfterFunc(ctx, func() {
		time.Sleep(stopGrace)
		stop() // so that a further Ctrl-C kills at once
		overdue <- a.giveUp()
	})
	select {
	case code := <-status:
		os.Exit(code)
	case code := <-overdue:
		shutdown.Exit(code)
	}
}

// app is what the commands share.
type app struct {
	catalog          *simulation.Catalog
	stdout, stderr   io.Writer
	memory           nodes.Bytes // the most that this process may use
	outsideOverrides []override  // from the environment and the settings file
	secret           string      // from the environment
	log              *zap.Logger // nil until the command line has been understood
	serving          atomic.Bool // whether this is a worker, which takes the time to leave its cluster when it is stopped
}

func execute(ctx context.Context, args []string, a *app) int {
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if errors.Is(err, context.Canceled) {
		a.printToStderr("interrupted")
		return exitInterrupted
	}
	for line := range strings.Lines(err.Error()) {
		a.printToStderr("error: " + strings.TrimSuffix(line, "\n"))
	}
	switch failure, ok := errors.AsType[*clock.Failure](err); {
	case errors.Is(err, config.ErrInvalid):
		return exitBadInput
	case a.log == nil:
		a.printToStderr(fmt.Sprintf("See \"%s --help\".", command.CommandPath()))
		return exitBadInput
	case ok && failure.Stack != "":
		a.printToStderr(failure.Stack)
	}
	return exitFailure
}

// printToStderr writes a line to standard error, where a failure could not be reported anyway.
func (a *app) printToStderr(line string) { _, _ = fmt.Fprintln(a.stderr, line) }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gridweave",
		Short: "Simulate decentralised computing grids",
		Long: `Gridweave simulates decentralised computing grids.

Flags can also come from GRIDWEAVE_* variables (GRIDWEAVE_SHARDS=2) and from a settings file.`,
		Example:       "  gridweave init torus\n  gridweave run torus.yaml\n  gridweave compare torus.yaml",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	level := zap.WarnLevel
	root.PersistentFlags().TextVar(&level, "log-level", level, "log from this `LEVEL` up: debug, info, warn or error")
	root.PersistentFlags().String("settings", "",
		"read flags from this `FILE` (default: gridweave/settings.yaml in the user's configuration folder)")
	root.PersistentPreRunE = func(c *cobra.Command, _ []string) error {
		if err := a.applySettings(c); err != nil {
			return err
		}
		a.log = newLogger(a.stderr, level)
		return nil
	}
	root.AddCommand(
		a.runCommand(), a.compareCommand(), a.sweepCommand(), a.checkCommand(), a.initCommand(), a.versionCommand(),
		a.reportCommand(), a.explainCommand(), a.messagesCommand(), a.auditCommand(), a.reproduceCommand(),
		a.traceCommand(), a.schemaCommand(), a.workerCommand(), a.membersCommand(), a.secretCommand(),
	)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		// Cobra checks the arguments only of a command that can run.
		completion.RunE = func(c *cobra.Command, _ []string) error { return c.Help() }
	}
	return root
}
