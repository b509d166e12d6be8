package broker

// DuplicatesJobs says that in a grid with outages [Capacity] runs a job again when it has lost track of it.
func (CapacitySettings) DuplicatesJobs() bool { return true }

// AsCause tells "gridweave explain" why a node that got the order moved a job.
func (*order) AsCause(string) string     { return "on the broker's order" }
func (*moveOrder) AsCause(string) string { return "on the broker's order" }
func (*deferral) AsCause(string) string  { return "on the broker's order" }
