package subgrid

// These methods tell "gridweave explain" why a node that got the message moved a job or its reservation.

func (*plan) AsCause(centre string) string { return "in a round of " + centre }
func (*snapshot) AsCause(string) string    { return "in the node's own round" }
func (withdraw) AsCause(string) string     { return "as a job that was expected did not come" }
