package nodes

import "github.com/gridweave/gridweave/internal/numbers/quantity"

// Bytes is an amount of memory or data.
type Bytes int64

// MaxBytes bounds the amounts that users give.
const MaxBytes Bytes = 1 << 60

// String gives the amount as a scenario would write it, as in "64GiB".
func (b Bytes) String() string { return sizes.Format(int64(b)) }

// UnmarshalText reads a number with a unit.
func (b *Bytes) UnmarshalText(text []byte) error {
	n, err := sizes.Parse(string(text))
	*b = Bytes(n)
	return err
}

// Bandwidth is a rate in bits per second.
type Bandwidth int64

// String gives the rate as a scenario would write it, as in "1Gbit/s".
func (b Bandwidth) String() string { return rates.Format(int64(b)) }

// UnmarshalText reads a number with a unit.
func (b *Bandwidth) UnmarshalText(text []byte) error {
	n, err := rates.Parse(string(text))
	*b = Bandwidth(n)
	return err
}

func unit(size int64, names ...string) quantity.Unit { return quantity.Unit{Size: size, Names: names} }

var sizes = quantity.Scale{
	What: "a size", Examples: "500MB, 1GB or 64GiB", Max: int64(MaxBytes),
	Units: []quantity.Unit{
		unit(1<<50, "PiB"), unit(1e15, "PB"), unit(1<<40, "TiB"), unit(1e12, "TB"), unit(1<<30, "GiB"), unit(1e9, "GB"),
		unit(1<<20, "MiB"), unit(1e6, "MB"), unit(1<<10, "KiB"), unit(1e3, "kB", "KB"), unit(1, "B"),
	},
}

var rates = quantity.Scale{
	What: "a bandwidth", Examples: "100Mbit/s, 1Gbit/s or 125MB/s", Max: 1e18,
	Units: []quantity.Unit{
		unit(1e12, "Tbit/s", "Tbps", "Tb/s"), unit(1e9, "Gbit/s", "Gbps", "Gb/s"), unit(1e6, "Mbit/s", "Mbps", "Mb/s"),
		unit(1e3, "kbit/s", "kbps", "kb/s"), unit(1, "bit/s", "bps"),
		// These are only read: the units above divide every rate first.
		unit(8e9, "GB/s"), unit(8e6, "MB/s"), unit(8e3, "kB/s"), unit(8, "B/s"),
	},
}
