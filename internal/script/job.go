package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A job is the description of a job that a script sees and may send. The job itself stays with its node, which finds
// it by the key. Two descriptions of one job are equal.
type job struct {
	opaque
	in      *interpreter
	standIn nodes.Job
}

var jobFields = []string{
	"name", "cores", "memory", "data", "resources", "estimate", "submitted", "origin", "node", "moves", "user", "bag",
}

func (in *interpreter) job(j *nodes.Job) *job { return &job{in: in, standIn: j.StandIn()} }

// holderOf returns the node that a job was on, or on its way to, when it was described.
func holderOf(j *nodes.Job) clock.ActorID {
	if j.Migrations == 0 {
		return j.Origin
	}
	return j.Destination
}

func (*job) Type() string        { return "job" }
func (j *job) String() string    { return j.in.grid.JobName(j.standIn.Key) }
func (*job) AttrNames() []string { return slices.Clone(jobFields) }

func (j *job) Hash() (uint32, error) {
	key := j.standIn.Key
	return uint32(key.Position) ^ uint32(key.Position>>32) ^ uint32(key.Submit) ^ uint32(key.Workload)<<24, nil
}

func (j *job) Cmp(other starlark.Value, _ int) (int, error) {
	return j.standIn.Compare(other.(*job).standIn.Key), nil
}

func (j *job) Attr(name string) (starlark.Value, error) {
	switch described := &j.standIn; name {
	case "name":
		return starlark.String(j.String()), nil
	case "cores":
		return starlark.MakeInt(described.Cores), nil
	case "memory":
		return starlark.MakeInt64(int64(described.Memory)), nil
	case "data":
		return starlark.MakeInt64(int64(j.in.grid.DataOf(&described.Request))), nil
	case "resources":
		spec := j.in.grid.Specs[described.Origin]
		return resourceCounts(spec, func(i int) int64 { return spec.NeedsOf(described.Key)[i] }), nil
	case "estimate":
		return inSeconds(described.Estimate), nil
	case "submitted":
		return inSeconds(described.Submit), nil
	case "origin":
		return j.in.peer(described.Origin), nil
	case "node":
		return j.in.peer(holderOf(described)), nil
	case "moves":
		return starlark.MakeInt(int(described.Migrations)), nil
	case "user":
		if described.User < 0 {
			return starlark.None, nil
		}
		return starlark.MakeInt(int(described.User)), nil
	case "bag":
		if !described.InBag() {
			return starlark.None, nil
		}
		return starlark.Tuple{starlark.MakeInt(int(described.Workload)), starlark.MakeInt(int(described.Bag.Number))}, nil
	}
	return nil, nil
}

// resourceCounts returns a dict with a count for the name of each of the grid's resources.
func resourceCounts(spec *nodes.Spec, count func(resource int) int64) *starlark.Dict {
	counts := starlark.NewDict(len(spec.Resources))
	for i, r := range spec.Resources {
		_ = counts.SetKey(starlark.String(r.Name), starlark.MakeInt64(count(i))) // A string is always a valid key.
	}
	return counts
}

// A jobArg is an argument that must be a job.
type jobArg struct{ *nodes.Job }

// Unpack implements [starlark.Unpacker].
func (a *jobArg) Unpack(v starlark.Value) error {
	j, ok := v.(*job)
	if !ok {
		return fmt.Errorf("got %s, want a job", v.Type())
	}
	a.Job = &j.standIn
	return nil
}

// ofJob makes a method that takes one job.
func ofJob(name string, do func(*nodes.Job) starlark.Value) *starlark.Builtin {
	return newBuiltin(name, func(c call) (starlark.Value, error) {
		var j jobArg
		if err := c.unpack("job", &j); err != nil {
			return nil, err
		}
		return do(j.Job), nil
	})
}
