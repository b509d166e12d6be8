package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/shutdown"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

const (
	servingAt            = "Serving at "
	untilStdinClosesFlag = "until-stdin-closes"
)

func (a *app) workerCommand() *cobra.Command {
	var flags memberFlags
	slots := uint16(runtime.GOMAXPROCS(0))
	var scratch string
	var untilStdinCloses bool
	options := remote.WorkerOptions{CacheSize: 4 << 30}
	c := &cobra.Command{
		Use:   "worker",
		Short: "Serve runs, comparisons and sweeps to other processes, until stopped",
		Example: "  gridweave worker --listen 10.0.0.1:7946 --secret-file secret\n" +
			"  gridweave worker --listen 10.0.0.2:7946 --secret-file secret --join 10.0.0.1:7946\n" +
			"  gridweave worker --advertise 10.0.0.3 --secret-file secret --join 10.0.0.1:7946   # in a container on 10.0.0.3",
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if flags.Advertise != "" && !c.Flag("listen").Changed {
				flags.Listen = "" // the usual default is on loopback, which NAT does not reach
			}
			if flags.Listen == "" && flags.Advertise == "" {
				return config.Invalidf("worker", "it needs an address; give --listen HOST:PORT")
			}
			a.serving.Store(true)
			ctx, stop := context.WithCancel(c.Context())
			defer stop()
			if untilStdinCloses {
				go func() {
					_, _ = io.Copy(io.Discard, os.Stdin)
					stop()
				}()
			}
			if options.Scratch, err = os.MkdirTemp(scratch, "gridweave-worker-"); err != nil {
				return config.Invalidf("--scratch "+scratch,
					"cannot write here: %v; name another folder", errors.Unwrap(err))
			}
			var removeErr error
			removeScratch := shutdown.Defer(func() { removeErr = os.RemoveAll(options.Scratch) })
			defer func() {
				removeScratch()
				err = errors.Join(err, removeErr)
			}()
			flags.Slots = int(slots)
			options.Catalog = a.catalog
			options.Log = a.log
			return a.serve(ctx, &flags, options)
		},
	}
	flags.addTo(c, "127.0.0.1:7946",
		"the `HOST:PORT` that others join; any host but loopback needs a secret", 2*time.Minute)
	c.Flags().Var(smallFlag(&slots, 1), "slots", "simulate `N` whole runs at a time")
	c.Flags().StringVar(&scratch, "scratch", "", "keep inputs under `DIR` until stopped (default: the temporary folder)")
	c.Flags().Func("cache-size", "keep at most `SIZE` of inputs (default 4GiB)",
		func(text string) error { return (*nodes.Bytes).UnmarshalText(&options.CacheSize, []byte(text)) })
	c.Flags().BoolVar(&untilStdinCloses, untilStdinClosesFlag, false,
		"also stop when standard input closes, as when a parent process or ssh has gone")
	return c
}

func (a *app) serve(ctx context.Context, flags *memberFlags, options remote.WorkerOptions) error {
	member, err := flags.join(ctx, a, a.newStatus(false))
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	defer member.Leave()
	self := member.Self
	options.MemoryLimit = simulation.NewMemoryLimit("the worker "+self.Address, a.memory)
	line := fmt.Sprintf("%s%s with %s, as build %v.", servingAt, self.Address, human.Count(self.Slots, "slot"), self.Build)
	lines := []string{line}
	if flags.Advertise != "" {
		lines = append(lines, "Others must also be able to reach its sessions at "+self.Transport+".")
	}
	if err := a.print(lines); err != nil {
		return err
	}
	served := make(chan struct{})
	go func() {
		remote.Serve(ctx, member, options)
		close(served)
	}()
	<-ctx.Done()
	select {
	case <-served:
	case <-time.After(stopGrace):
		// The clients have been told. A task that is still building its grid ends with the process.
	}
	return nil
}

func (a *app) membersCommand() *cobra.Command {
	var flags memberFlags
	var output outputFlags
	c := &cobra.Command{
		Use:   "members",
		Short: "List a cluster's workers and clients",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if len(flags.Join) == 0 {
				flags.Join = []string{"127.0.0.1:7946"}
			}
			member, err := flags.join(c.Context(), a, a.newStatus(output.quiet))
			if err != nil {
				return err
			}
			defer member.Leave()
			peers, lines := []cluster.Peer{}, []string{"Address\tRole\tSlots\tTransport\tBuild"}
			for _, p := range member.Peers() {
				role, build := "worker\t"+fmt.Sprint(p.Slots), p.Build.String()
				if p.Slots == 0 {
					role = "client\t"
				}
				if p.Build.Fingerprint != member.Self.Build.Fingerprint {
					build += ", not this one"
				}
				if p.ID != member.Self.ID {
					peers = append(peers, p)
					lines = append(lines, p.Address+"\t"+role+"\t"+p.Transport+"\t"+build)
				}
			}
			return show(a, output, &peers, func() []string { return lines })
		},
	}
	flags.addTo(c, "", clientListenUsage, 3*time.Second)
	output.addTo(c)
	return c
}

func (a *app) secretCommand() *cobra.Command {
	var path string
	c := &cobra.Command{
		Use:         "secret",
		Short:       "Make a secret for a cluster",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ownFlags: "yes"},
		RunE: func(*cobra.Command, []string) error {
			if path == "" {
				return a.print([]string{cluster.NewSecret()})
			}
			return writeNew(path, []byte(cluster.NewSecret()+"\n"), 0o600, false, "remove it")
		},
	}
	c.Flags().StringVarP(&path, "output", "o", "", "write it to a new `FILE` that only you can read")
	return c
}
