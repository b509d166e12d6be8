# A central broker is best on a small grid, and subgrids overtake it as the grid grows.
#
#     gridweave compare scaling.yaml --brokering subgrid,central --seeds 10
#     gridweave compare scaling.yaml --brokering subgrid,central --seeds 10 --set nodes.0.count=256
#
# The broker sees the whole grid, which is worth a little at any size. But every job waits for a round
# trip to it, and on a torus that trip grows with the square root of the number of nodes. The jobs are
# short on purpose: with jobs of an hour, no such delay matters.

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
  - model: poisson          # many small tasks
    duration: 4m
    load: 0.8
    cores: [1, 2, 4, 8]
    run_time: {distribution: lognormal, mean: 6s, cv: 1.5}
    estimates: {model: uniform, factor: 2}

brokering:
  kind: central
  decision_time: 20ms       # the same for the broker as for a subgrid's centre, whatever the grid's size

migration:
  delay: 200ms

measures:
  warm_up: 24s              # the grid starts empty, so leave the first jobs out of the means
