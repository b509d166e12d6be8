# When does distributed backfilling pay? A study of load against the cost of migration.
#
#     gridweave sweep break-even.yaml
#
# Under "neighbour" a job is placed once, when it arrives. Under "subgrid" it is placed again whenever
# a job ends nearby. The claim is that this gains much under heavy load, and nothing when the load is
# light or moving is costly. The report's heat map shows where. break-even-data.yaml goes on to
# jobs whose data must share the links.

version: 1
seed: 1

nodes:
  - name: site
    count: 16
    hosts: 16
    cores: 4

topology:
  kind: torus

workloads:
  - model: poisson
    duration: 10d
    load: 0.7
    cores: [1, 2, 4, 8, 16, 32, 64]
    run_time: {distribution: lognormal, mean: 40m, cv: 2}
    estimates: {model: uniform, factor: 4}

brokering:
  tie_break: random         # so that no site is favoured for its number

migration:
  delay: 30s

sweep:
  vary:
    - workloads.0.load=0.1..0.9:0.2
    - migration.delay=0s,1m,10m,30m,2h
    - brokering.kind=neighbour,subgrid
  baseline: neighbour
  seeds: 5
  labels:
    - workloads.0.load as Offered load
    - migration.delay as Migration delay
