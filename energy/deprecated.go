package energy

// Warm is [Meter.Prefetch].
//
// Deprecated: Use [Meter.Prefetch].
func (m *Meter) Warm() int { return m.Prefetch() }
