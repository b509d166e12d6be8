module example.org/gridweave-examples

go 1.26.0
