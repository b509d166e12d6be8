// Gridweave simulates decentralised computing grids. Run "gridweave help" for its commands.
package main

import "github.com/gridweave/gridweave/cmd"

func main() { cmd.Main() }
