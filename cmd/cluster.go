package cmd

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/machines/remote"
)

// memberFlags are the flags of every command that joins a cluster.
type memberFlags struct {
	cluster.Config
	secretFile string
}

func (f *memberFlags) addTo(c *cobra.Command, listen, listenUsage string, wait time.Duration) {
	c.Flags().StringVar(&f.Listen, "listen", listen, listenUsage)
	c.Flags().StringVar(&f.Advertise, "advertise", "",
		"the `HOST[:PORT]` by which others reach this process, if it is behind NAT or in a container")
	c.Flags().StringSliceVar(&f.Join, "join", nil, "join the cluster of the worker at `HOST:PORT`, or of any of several")
	c.Flags().StringVar(&f.secretFile, "secret-file", "",
		"read the cluster's secret from `FILE` (default: the variable GRIDWEAVE_SECRET)")
	c.Flags().Var(smallFlag(&f.TransportPort, 0), "transport-port",
		"take the work's messages on this TCP `PORT` (default: any that is free; with --advertise, the one after --listen's)")
	c.Flags().StringVar(&f.TransportAddress, "transport-address", "",
		"the `HOST:PORT` by which others reach that port, if it is forwarded (default: the same port at --advertise)")
	f.ReplyTimeout = wait
	c.Flags().Var((*waitFlag)(&f.ReplyTimeout), "wait", "wait so long for the workers to be there")
}

const clientListenUsage = "the `HOST:PORT` at which workers reach this process " +
	"(default: any port, on the way to --join)"

func (f *memberFlags) join(ctx context.Context, a *app, status *status) (_ *cluster.Member, err error) {
	text, source := a.secret, envPrefix+"_SECRET"
	if f.secretFile != "" {
		source = f.secretFile
		content, err := os.ReadFile(f.secretFile)
		if err != nil {
			return nil, config.Invalidf(source,
				"cannot read the secret: %v; check the path, or make one with \"gridweave secret -o FILE\"", errors.Unwrap(err))
		}
		if text, _, err = transform.String(unicode.BOMOverride(transform.Nop), string(content)); err != nil {
			return nil, config.Invalidf(source, "%v; make it again with \"gridweave secret -o FILE\"", err)
		}
	}
	if text != "" || f.secretFile != "" {
		if f.Secret, err = cluster.ParseSecret(text); err != nil {
			return nil, config.Invalidf(source, "%v", err)
		}
	}
	if f.Build, err = remote.ThisBuild(); err != nil {
		return nil, err
	}
	f.Log = a.log
	f.Notice = status.notice
	return cluster.Join(ctx, f.Config)
}

// clientFlags are the flags by which a simulation is given to workers.
type clientFlags struct {
	memberFlags
	workers uint16
}

func (f *clientFlags) addTo(c *cobra.Command) {
	f.memberFlags.addTo(c, "", clientListenUsage, 30*time.Second)
	c.Flags().Var(smallFlag(&f.workers, 0), "workers",
		"use `N` workers of the cluster; without --join, start so many on this machine")
}

// pool returns nil if the work is to be done in this process. The caller must call leave, even after an error.
func (f *clientFlags) pool(ctx context.Context, a *app, status *status) (_ *remote.Pool, leave func(), _ error) {
	if len(f.Join) == 0 && f.workers == 0 {
		return nil, func() {}, nil
	}
	ctx, stop := context.WithCancel(ctx)
	var local *localWorkers
	var member *cluster.Member
	leave = func() {
		stop()
		if member != nil {
			member.Leave()
		}
		if local != nil {
			local.stop()
		}
	}
	var err error
	if len(f.Join) == 0 {
		if local, err = startWorkers(ctx, a, int(f.workers)); err != nil {
			return nil, leave, err
		}
		f.Config = cluster.Config{Join: local.addresses, ReplyTimeout: f.ReplyTimeout}
		f.secretFile = ""
		a.secret = local.secret
	}
	if member, err = f.join(ctx, a, status); err != nil {
		return nil, leave, err
	}
	pool, err := remote.NewPool(ctx, member, int(f.workers), f.ReplyTimeout, status.notice)
	if err == nil {
		pool.OnThisMachine = local != nil
	}
	return pool, leave, err
}
