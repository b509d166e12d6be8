package workload

import (
	"errors"
	"regexp"
	"strings"

	"github.com/gridweave/gridweave/clock"
)

// The values of SWF's status. A job that was suspended and resumed has a record for each part of its execution.
const (
	swfCompleted     = 1
	swfPartContinued = 2
	swfPartCompleted = 3
	swfPartFailed    = 4
	swfCancelled     = 5
)

// swfParts finds the job to which a part belongs. The header's Preemption is No or TS if every record is a whole job,
// Yes if a job may be split into parts, and Double if such a job has a summary record as well. With no header,
// a summary is known by having both the number and the submit time of the parts.
type swfParts struct {
	preemption string            // in lower case; empty if the header does not give it
	jobs       map[int64]*swfJob // the latest job with each number; nil until the file has shown a part
}

type swfJob struct {
	position  int
	whole     bool // whether a record has given the run time of the whole job
	continued bool // whether its latest part has promised another
}

// An swfPart is what a record says of the job to which it belongs. A time that is unknown is negative.
type swfPart struct {
	number  int64
	status  float64
	submit  clock.Time
	runTime clock.Duration
}

// wasCancelledUnstarted judges a record with a run time of 0. A cancelled job that was given processors did start,
// and its run time may have been rounded down.
func wasCancelledUnstarted(status, allocated float64) bool {
	return status == swfCancelled && allocated <= 0
}

var preemptionKind = regexp.MustCompile(`(?i)^[;#]\s*Preemption:\s*(\w+)`)

func (s *swfParts) readComment(line []byte) {
	if found := preemptionKind.FindSubmatch(line); found != nil {
		s.preemption = strings.ToLower(string(found[1]))
	}
}

func (s *swfParts) isPart(part swfPart) bool {
	return part.status >= swfPartContinued && part.status <= swfPartFailed && s.preemption != "no" && s.preemption != "ts"
}

// index lists the jobs that came before the first part. Most traces have no parts, and are spared the index.
func (s *swfParts) index(jobs *replay) {
	s.jobs = map[int64]*swfJob{}
	for position := range jobs.records {
		s.jobs[jobs.number(int64(position))] = &swfJob{position: position, whole: true}
	}
}

// note adds the job that a record has just begun to the index.
func (s *swfParts) note(part swfPart, position int) {
	if s.jobs != nil {
		s.jobs[part.number] = &swfJob{position: position, whole: !s.isPart(part), continued: part.status == swfPartContinued}
	}
}

// join merges a record into an earlier job if it is a part of that job, or the summary of its parts.
func (s *swfParts) join(t *Trace, part swfPart) (joined bool, err error) {
	isPart := s.isPart(part)
	if s.jobs == nil {
		if !isPart {
			return false, nil
		}
		s.index(t.jobs)
	}
	job := s.jobs[part.number]
	if job == nil || part.runTime < 0 {
		return false, nil
	}
	r := &t.jobs.records[job.position]
	resumed := part.submit < 0 // only a job's first part needs a submit time
	sameJob := resumed || part.submit == r.submit || s.preemption == "double"
	switch {
	case job.whole && isPart && sameJob:
		// The summary has counted this part's time already.
	case !job.whole && job.continued && (isPart || resumed):
		if err := r.lengthen(part.runTime); err != nil {
			return false, err
		}
		job.continued = part.status == swfPartContinued
	case !job.whole && !isPart && sameJob:
		r.runTime = part.runTime
		job.whole = true
	default:
		return false, nil
	}
	t.skip(JobStep)
	t.remarkOnce("some jobs are recorded in parts (status 2 to 4): each is one job, with the run time of all its parts")
	return true, nil
}

// lengthen adds the run time of a further part.
func (r *record) lengthen(runTime clock.Duration) error {
	if r.runTime+runTime > clock.MaxInput {
		return errors.New("the parts of this job add up to centuries; give times in seconds")
	}
	r.runTime += runTime
	return nil
}
