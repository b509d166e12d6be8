package workload

import (
	"errors"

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

func (p *swfParser) isPart() bool {
	status := p.fields[swfStatus]
	return status >= swfPartContinued && status <= swfPartFailed && p.parts.preemption != "no" && p.parts.preemption != "ts"
}

// indexJobs lists the jobs that came before the first part. Most traces have no parts, and are spared the index.
func (p *swfParser) indexJobs() {
	p.parts.jobs = map[int64]*swfJob{}
	for position, number := range p.jobs.numbers {
		p.parts.jobs[number] = &swfJob{position: position, whole: true}
	}
}

// noteJob adds the job that the current record has just begun to the index.
func (p *swfParser) noteJob() {
	if p.parts.jobs != nil {
		p.parts.jobs[int64(p.fields[swfID])] = &swfJob{
			position: len(p.jobs.records) - 1, whole: !p.isPart(), continued: p.fields[swfStatus] == swfPartContinued,
		}
	}
}

// joinPart merges the current record into an earlier job if it is a part of that job, or the summary of its parts.
func (p *swfParser) joinPart() (joined bool, err error) {
	if p.parts.jobs == nil {
		if !p.isPart() {
			return false, nil
		}
		p.indexJobs()
	}
	job := p.parts.jobs[int64(p.fields[swfID])]
	if job == nil || p.fields[swfRunTime] < 0 {
		return false, nil
	}
	r := &p.jobs.records[job.position]
	resumed := p.fields[swfSubmit] < 0 // only a job's first part needs a submit time
	sameJob := resumed || clock.Time(p.duration(swfSubmit)) == r.submit || p.parts.preemption == "double"
	switch {
	case job.whole && p.isPart() && sameJob:
		// The summary has counted this part's time already.
	case !job.whole && job.continued && (p.isPart() || resumed):
		if r.runTime+p.duration(swfRunTime) > clock.MaxInput {
			return false, errors.New("the parts of this job add up to centuries; give times in seconds")
		}
		r.runTime += p.duration(swfRunTime)
		job.continued = p.fields[swfStatus] == swfPartContinued
	case !job.whole && !p.isPart() && sameJob:
		r.runTime = p.duration(swfRunTime)
		job.whole = true
	default:
		return false, nil
	}
	p.skip(JobStep)
	p.remarkOnce("some jobs are recorded in parts (status 2 to 4): each is one job, with the run time of all its parts")
	return true, nil
}
