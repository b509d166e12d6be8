package energy

// A Draw is the power of some named resources, such as GPUs, while no job holds them and while one does.
type Draw struct {
	Idle, Busy Watts
}
