package nodes

// A Notice is the record of something that the user is to be told. It is told once, however many actors emit it.
type Notice struct{ Text string }

// Notify gives the user a notice about the run. It should say what to do about the matter.
func (b *BrokerContext) Notify(text string) { b.context.Emit(Notice{text}) }
