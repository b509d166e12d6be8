package simulation

import (
	"context"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/script"
	"github.com/gridweave/gridweave/internal/simulation/external"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/internal/story"
	"github.com/gridweave/gridweave/nodes"
)

// simulation is a checked scenario with its inputs read, from which actors can be built.
type simulation struct {
	options    Options
	scenario   *config.Resolved
	scheme     Scheme
	script     *script.Program // nil unless the scheme is a script
	graph      *topology.Graph
	grid       nodes.Grid          // has no network, since each shard has its own view of that
	groups     []*config.NodeGroup // by node
	workloads  *workload.Set
	survey     *workload.Survey // nil until something needs it
	inputs     []results.Input
	series     []results.Series
	files      []seriesFile // the series that have been read from files
	outages    *outage.Plan // nil if there are none
	external   *external.Schedulers
	measured   results.MeasuredSpan
	notices    []string
	watch      *story.Watch      // set only by Explain
	transcript *story.Transcript // set only by Transcribe and Messages
}

func prepare(ctx context.Context, scenario *config.Scenario, options Options) (*simulation, error) {
	s, err := assemble(ctx, scenario, options, workload.Open)
	if err != nil {
		return nil, err
	}
	s.inputs = append(results.InputsOf(s.workloads), s.inputs...)
	if err := s.checkWidths(ctx); err != nil {
		return nil, err
	}
	s.notifyOfInputs()
	return s, s.findMeasuredSpan(ctx)
}

// A workloadOpener reads the workloads from their files, or takes a worker's share of them.
type workloadOpener func(context.Context, *config.Resolved, []*nodes.Spec) (*workload.Set, error)

// assemble prepares all that building the actors needs.
func assemble(ctx context.Context, scenario *config.Scenario, options Options, open workloadOpener) (_ *simulation, err error) {
	if options.Log == nil {
		options.Log = zap.NewNop()
	}
	s := &simulation{options: options, notices: []string{}}
	if s.scenario, err = scenario.Resolve(options.Catalog.choices); err != nil {
		return nil, err
	}
	s.scheme = options.Catalog.schemes[s.scenario.Brokering.Kind]
	s.script = script.Of(s.scenario)
	s.inputs = slices.Clone(s.script.Inputs())
	s.graph = graphOf(s.scenario)
	if err := s.describeGrid(); err != nil {
		return nil, err
	}
	if s.workloads, err = open(ctx, s.scenario, s.grid.Specs); err != nil {
		return nil, err
	}
	s.grid.Began = s.workloads.Began
	s.grid.JobName = s.workloads.JobName
	s.grid.IsBag = s.workloads.SubmitsAtOnce
	if slices.ContainsFunc(s.grid.Kinds, func(kind *nodes.Spec) bool { return kind.Guests != nil }) {
		s.grid.OriginOf = s.workloads.OriginOf
	}
	if err := s.fitScheme(); err != nil {
		return nil, err
	}
	if options.Engine != nil {
		ctx = external.Forbid(ctx, "workers")
	}
	s.external, err = external.Find(ctx, s.scenario, &s.grid)
	return s, err
}

// surveyJobs goes through all the jobs, unless that has been done.
func (s *simulation) surveyJobs(ctx context.Context) (*workload.Survey, error) {
	if s.survey == nil {
		survey, err := s.workloads.Survey(ctx, &s.grid)
		if err != nil {
			return nil, err
		}
		s.survey = &survey
	}
	return s.survey, nil
}

// findLastSubmit tells the servers, if there are any, up to when they measure their busyness.
func (s *simulation) findLastSubmit(ctx context.Context) error {
	if !s.grid.DecisionsTakeTime() {
		return nil
	}
	survey, err := s.surveyJobs(ctx)
	if err != nil {
		return err
	}
	s.grid.LastSubmit = survey.Last
	return nil
}

// findMeasuredSpan works out which jobs the means cover.
func (s *simulation) findMeasuredSpan(ctx context.Context) error {
	m := s.scenario.Measures
	s.measured = results.MeasuredSpan{From: s.grid.Began.Add(m.WarmUp), To: clock.Never}
	if m.WarmUp+m.CoolDown == 0 {
		return nil
	}
	survey, err := s.surveyJobs(ctx)
	if err != nil {
		return err
	}
	s.measured.To = survey.Last.Add(-m.CoolDown)
	if s.measured.To < s.measured.From {
		return s.scenario.Errorf("measures", "the warm-up and the cool-down leave nothing of the %v "+
			"over which jobs are submitted; shorten them", clock.Time(survey.Last.Sub(survey.First)))
	}
	return nil
}

func (s *simulation) describeGrid() error {
	b := &s.scenario.Brokering
	s.grid = nodes.Grid{
		Names: s.scenario.Names, Seed: s.scenario.Seed,
		MigrationDelay: s.scenario.Migration.Delay, MigrationData: s.scenario.Migration.Data,
		DecisionTime: b.DecisionTime, Costs: nodes.Costs(b.Costs), Silent: b.Scheme.Silent,
		RandomTies: b.TieBreak == "random" || b.Scheme.RandomTies, LongBag: s.scenario.Measures.LongBag,
	}
	s.describeObjective()
	for i := range s.scenario.Nodes {
		g := &s.scenario.Nodes[i]
		spec := s.specOf(g)
		if g.Power != nil {
			if err := s.describePower(fmt.Sprint("nodes.", i), g, spec); err != nil {
				return err
			}
		}
		if check := g.Policy.CheckSpec; check != nil {
			if err := check(spec); err != nil {
				return s.scenario.Errorf(fmt.Sprint("nodes.", i), "%v", err)
			}
		}
		if g.Policy.Admission != nil {
			spec.Admission = g.Policy.Admission(spec)
		}
		s.grid.Kinds = append(s.grid.Kinds, spec)
		s.grid.Forecasts = s.grid.Forecasts || spec.Forecasts
		s.grid.Churns = s.grid.Churns || spec.Presence != nil
		for range g.Members.Count {
			s.grid.Specs = append(s.grid.Specs, spec)
			s.groups = append(s.groups, g)
		}
	}
	return nil
}

func (s *simulation) specOf(g *config.NodeGroup) *nodes.Spec {
	spec := &nodes.Spec{
		Hosts: g.Hosts, Cores: g.Cores, Speed: g.Pace(), Nominal: g.Pace(),
		Allocation: g.Allocation, Ties: g.Ties, Price: g.Price,
		Shared: g.Policy.Abilities&nodes.SharesCores != 0, Pooled: g.Policy.Abilities&nodes.CountsResources != 0,
		Forecasts: g.Policy.Abilities&nodes.Reserves == 0,
	}
	if g.Memory != nil {
		spec.Memory = *g.Memory
	}
	for _, name := range s.scenario.ResourceNames {
		spec.Resources = append(spec.Resources, resourceOf(g, name))
		spec.NeedsOf = s.needsOf
	}
	spec.Guests = guestsOf(g.Guests, spec)
	spec.Presence = presenceOf(g)
	return spec
}

// needsOf looks the workloads up at each call, because they are opened after the specs are made.
func (s *simulation) needsOf(job nodes.Key) *nodes.Needs { return s.workloads.NeedsOf(job) }

func graphOf(scenario *config.Resolved) *topology.Graph {
	t, size := &scenario.Topology, len(scenario.Names)
	pattern := topology.Pattern{Kind: t.Kind, Fanout: t.Fanout, Degree: t.Degree, Rewire: t.Rewire}
	if t.Width != nil {
		pattern.Width = *t.Width
	}
	var links []topology.Link
	for _, l := range t.Links {
		route := nodes.Route{Latency: *l.Latency, Bandwidth: *l.Bandwidth}
		links = append(links, topology.Link{A: l.Ends[0], B: l.Ends[1], Route: route, Delay: l.Delay})
	}
	usual := nodes.Route{Latency: t.Latency, Bandwidth: t.Bandwidth}
	graph := topology.New(pattern.Shape(size, scenario.Seed), usual, links)
	if t.Paths == "spread" {
		graph.SpreadPaths(scenario.Seed)
	}
	return graph
}

func (s *simulation) notifyOfInputs() {
	for _, text := range s.scenario.Notices {
		s.notify(text)
	}
	if parts := s.graph.Components(); parts > 1 {
		s.notify(fmt.Sprintf("the topology is in %d parts with no link between them; no job can leave its part", parts))
	}
	s.notifyOfSites()
	s.notifyOfMoves()
	s.notifyOfScheme()
	for _, text := range s.workloads.Notices {
		s.notify(text)
	}
}

func (s *simulation) notify(text string) {
	s.notices = append(s.notices, text)
	if s.options.Notice != nil {
		s.options.Notice(text)
	}
}
