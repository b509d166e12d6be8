package gridweave_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

func ExampleRun() {
	scenario, err := configs.Load("configs/two-sites.yaml")
	if err != nil {
		log.Fatal(err)
	}
	for _, kind := range []string{"local", "subgrid"} {
		variant, err := scenario.Set("brokering.kind", kind)
		if err != nil {
			log.Fatal(err)
		}
		summary, err := gridweave.Run(context.Background(), variant, gridweave.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: mean wait %.1f s\n", kind, *summary.MeanWait)
	}
	// Output:
	// local: mean wait 33.0 s
	// subgrid: mean wait 9.7 s
}
