# What the trip to a broker costs, as a grid grows and scheduling itself is free.
#
#     gridweave compare scaling.yaml --brokering subgrid,central,central:home_first=true --set nodes.0.count=256
#
# The broker sees the whole grid, which is worth a little at any size. But a job that asks it waits for a round trip,
# and on a torus that trip grows with the square root of the number of nodes. Only home_first makes the comparison
# fair, since a subgrid starts a job at home without asking too. See crossover.yaml for a broker that can be overloaded.

version: 1
seed: 1

nodes:
  - name: site
    count: 16
    hosts: 4
    cores: 4

topology:
  kind: torus
  latency: 10ms             # 2,000 km of fibre; 256 sites are then at most 160 ms apart

workloads:
  - model: poisson          # many small tasks: with jobs of an hour, no such delay matters
    duration: 4m
    load: 0.8
    cores: [1, 2, 4, 8]
    run_time: {distribution: lognormal, mean: 6s, cv: 1.5}
    estimates: {model: uniform, factor: 2}

brokering:
  kind: central
  tie_break: random

migration:
  delay: 200ms

measures:
  warm_up: 24s              # the grid starts empty, so leave the first jobs out of the means
