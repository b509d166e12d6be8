package workload

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

const (
	maxBatsimMebibytes = 2048
	maxProfileDepth    = 100
)

type batsimFile struct {
	Hosts    int `json:"nb_res"`
	Jobs     []batsimJob
	Profiles map[profileKey]*profile
	Meta     json.RawMessage // only in Slurm's JSON

	byName map[string]*profile
}

// No two profileKeys are equal. With strings for keys, the decoder would silently keep only the last profile of a name.
type profileKey struct{ name *string }

func (k *profileKey) UnmarshalText(text []byte) error {
	k.name = new(string(text))
	return nil
}

// indexProfiles fills byName, and returns the names that more than one profile has.
func (f *batsimFile) indexProfiles() (repeated []string) {
	f.byName = make(map[string]*profile, len(f.Profiles))
	for key, p := range f.Profiles {
		if _, taken := f.byName[*key.name]; taken {
			repeated = append(repeated, *key.name)
		}
		f.byName[*key.name] = p
	}
	return repeated
}

// isSlurm reports whether the file is the output of sacct --json, which also has a list of jobs.
func (f *batsimFile) isSlurm() bool {
	namesSlurm := bytes.Contains(bytes.ToLower(f.Meta), []byte("slurm"))
	return f.Profiles == nil && (namesSlurm || len(f.Jobs) > 0 && f.Jobs[0].SlurmID != nil)
}

type batsimJob struct {
	ID                     json.RawMessage
	Subtime, Res, Walltime *float64
	Profile                string
	SlurmID                json.RawMessage `json:"job_id"`
}

type profile struct {
	Type     string
	Delay    *float64
	CPU, Com amounts
	Strategy string `json:"generation_strategy"`
	Seq      []string
	Repeat   *float64
	Nb       *float64 // the name for Repeat in version 2
	Ret      int

	// These cache the result of evaluating the profile.
	known bool
	work  batsimWork
	err   error
}

// amounts is a number, or one for each host or pair of hosts.
type amounts []float64

func (a *amounts) UnmarshalJSON(text []byte) error {
	if !bytes.HasPrefix(text, []byte("[")) {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	return json.Unmarshal(text, (*[]float64)(a))
}

func (a amounts) most() float64 { return slices.Max(append(amounts{0}, a...)) }

// batsimWork is what a profile does, one part after another.
type batsimWork struct {
	delay  float64 // seconds, whatever the speed
	each   float64 // flop that every host computes
	spread float64 // flop that are divided among the hosts
	hosts  int     // the number of hosts that the profile is written for; 0 for any number

	fails    bool // whether it ends with an exit code other than 0
	cutShort bool // whether a part fails while others are still to run
}

func (w *batsimWork) add(part batsimWork, times float64) {
	w.delay += float64(times * part.delay)
	w.each += float64(times * part.each)
	w.spread += float64(times * part.spread)
	w.hosts = max(w.hosts, part.hosts)
}

func (t *Trace) readBatsim(text io.Reader) error {
	all, err := sheet.ReadAll(text, maxBatsimMebibytes)
	if err != nil {
		return config.Invalidf(t.settings.Path, "%v", err)
	}
	var file batsimFile
	err = json.Unmarshal(all, &file)
	switch targets := t.settings.Targets; {
	case file.isSlurm():
		return config.Invalidf(t.settings.Path, "this is Slurm's JSON, which Gridweave does not read; "+
			"run sacct with --parsable2 in place of --json")
	case err != nil:
		return t.jsonError(all, err)
	case file.Jobs == nil || file.Profiles == nil:
		return config.Invalidf(t.settings.Path, "this JSON has no \"jobs\" or no \"profiles\"; give a Batsim workload")
	case t.names != nil && t.readsOrigins():
		return config.Invalidf(t.settings.Path, "a Batsim workload has no sites; give it a node in place of node_from")
	case t.names != nil && t.specs[targets.First] != t.specs[int(targets.First)+targets.Count-1]:
		return config.Invalidf(t.settings.Path, "a Batsim job's size and times depend on the hosts of its node; "+
			"give \"node\" one group of nodes, among which \"node_from: random\" then draws")
	}
	if repeated := file.indexProfiles(); repeated != nil {
		return config.Invalidf(t.settings.Path,
			"several profiles are named %.40q; keep one, or rename the others", slices.Min(repeated))
	}
	t.Declared = file.Hosts
	for i, j := range file.Jobs {
		id := string(j.ID)
		_ = json.Unmarshal(j.ID, &id) // a number stays as it is written
		t.Records++
		if j.Subtime == nil || j.Res == nil {
			err = errors.New("it lacks subtime or res; add it")
		} else {
			err = t.addBatsim(&file, &j, id)
		}
		if err != nil {
			t.refuse(func() string {
				return fmt.Sprintf("%s: job %.40s", t.settings.Path, cmp.Or(id, fmt.Sprint("number ", i+1)))
			}, err)
		}
	}
	return nil
}

// jsonError gives the decoder's error the line on which it occurred.
func (t *Trace) jsonError(text []byte, err error) error {
	offset := int64(len(text))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = min(offset, syntax.Offset)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = min(offset, wrong.Offset)
		err = fmt.Errorf("%s cannot be a %s", wrong.Field, wrong.Value)
	}
	line := 1 + bytes.Count(text[:offset], []byte("\n"))
	return config.Invalidf(fmt.Sprintf("%s:%d", t.settings.Path, line), "not a Batsim workload: %v; correct it", err)
}

func (t *Trace) addBatsim(file *batsimFile, j *batsimJob, id string) error {
	work, err := file.workOf(j.Profile, 0)
	if err != nil {
		return err
	}
	r := record{node: t.settings.Targets.First, user: -1, group: -1, queue: -1}
	spec := &nodes.Spec{Cores: 1, Speed: 1}
	if t.names == nil {
		r.node, _ = t.nodeOf("")
	} else {
		spec = t.specs[r.node]
	}
	// Batsim's delays and walltimes are elapsed time in the host's first power state. A record's are at speed 1.
	speed := spec.Speed
	if spec.Script != nil {
		speed = spec.Script[0].Speed
	}
	runTime := float64(work.delay*speed) + (work.each+work.spread/max(*j.Res, 1))/config.ReferenceFlops
	estimate := valueOr(j.Walltime, 0) * speed
	cores := *j.Res * float64(spec.Cores)
	switch {
	case !(max(*j.Subtime, runTime, estimate) <= clock.MaxInput.Seconds()):
		return errors.New("one of its times is centuries; give them in seconds")
	case cores != math.Trunc(cores) || cores > math.MaxInt32:
		return fmt.Errorf("res is %v, which is no whole number or far too many; correct it", *j.Res)
	case work.hosts > 0 && float64(work.hosts) != *j.Res:
		return fmt.Errorf("res is %v, and its profile has a cpu for each of %d hosts; make them agree", *j.Res, work.hosts)
	case t.admit(*j.Subtime >= 0, cores > 0, true):
		r.submit = clock.Time(microseconds(*j.Subtime * 1e6))
		r.runTime = microseconds(runTime * 1e6)
		r.estimate = microseconds(max(estimate, 0) * 1e6)
		r.cores = int32(cores)
		t.add(&r, id)
		t.countIf(work.fails, StatusIgnored)
		if work.cutShort {
			t.remarkOnce("some jobs end early, as in Batsim: a sequence stops after a part whose ret is not 0")
		}
	}
	return nil
}

func (f *batsimFile) workOf(name string, depth int) (batsimWork, error) {
	p := f.byName[name]
	switch {
	case p == nil:
		return batsimWork{}, fmt.Errorf("there is no profile %.40q; add it", name)
	case depth > maxProfileDepth:
		return batsimWork{}, fmt.Errorf(
			"profile %.40q includes itself, or is nested more than %d deep; correct it", name, maxProfileDepth)
	case !p.known:
		p.work, p.err = f.evaluate(name, p, depth)
		p.known = true
	}
	return p.work, p.err
}

// evaluate works out what a profile does. It accepts the names that Batsim 2, 4 and 5 give the types.
func (f *batsimFile) evaluate(name string, p *profile, depth int) (w batsimWork, err error) {
	const remedy = "which needs a model that Gridweave lacks; replace it with a delay"
	isParallel := false
	switch p.Type {
	case "delay", "DelayProfile":
		if p.Delay == nil {
			return w, fmt.Errorf("profile %.40q has no delay; add it", name)
		}
		w.delay = *p.Delay
	case "composed", "SequentialCompositionProfile":
		if w, err = f.evaluateSequence(name, p, depth); err != nil {
			return w, err
		}
	case "parallel_homogeneous_total", "msg_par_hg_tot":
		isParallel = true
		w.spread = p.CPU.most()
	case "parallel", "msg_par", "ptask", "ParallelTaskProfile",
		"parallel_homogeneous", "msg_par_hg", "ptask_homogeneous", "ParallelTaskHomogeneousProfile":
		isParallel = true
		if strings.HasSuffix(p.Strategy, "SpreadUniformly") {
			w.spread = p.CPU.most()
		} else {
			w.each = p.CPU.most()
		}
	default:
		return w, fmt.Errorf("profile %.40q is of the type %.60q, %s", name, p.Type, remedy)
	}
	if p.Com.most() > 0 {
		return w, fmt.Errorf("profile %.40q (%s) sends data over the network, %s", name, p.Type, remedy)
	}
	if isParallel && p.CPU == nil {
		return w, fmt.Errorf("profile %.40q has no cpu; add it", name)
	}
	if len(p.CPU) > 1 {
		w.hosts = len(p.CPU)
	}
	if slices.Min(append(amounts{w.delay, w.each, w.spread}, p.CPU...)) < 0 {
		return w, fmt.Errorf("profile %.40q has a negative amount; correct it", name)
	}
	w.fails = w.fails || p.Ret != 0
	return w, nil
}

// evaluateSequence adds up the parts. A part that fails ends the sequence in its first round, and every sequence around it.
func (f *batsimFile) evaluateSequence(name string, p *profile, depth int) (w batsimWork, err error) {
	times := *cmp.Or(p.Repeat, p.Nb, new(1.0))
	if times != math.Trunc(times) {
		return w, fmt.Errorf("profile %.40q repeats %v times; write a whole number", name, times)
	}
	if p.Seq == nil {
		return w, fmt.Errorf("profile %.40q has no seq; add it", name)
	}
	var firstRound batsimWork
	for i, part := range p.Seq {
		own, err := f.workOf(part, depth+1)
		if err != nil {
			return w, err
		}
		w.add(own, times)
		firstRound.add(own, 1)
		if own.fails && times > 0 {
			firstRound.fails = true
			firstRound.cutShort = own.cutShort || times > 1 || i < len(p.Seq)-1
			return firstRound, nil
		}
	}
	return w, nil
}
