# Does congestion change the verdict of break-even? Load against data, with and without shared links.
#
#     gridweave sweep break-even-data.yaml
#
# The grid and the jobs are those of break-even.yaml, but a move must also send the job's data. With
# "sharing: none" each move has the whole bandwidth, and with "max-min" the moves on a link share it.

version: 1
seed: 1

nodes:
  - {name: site, count: 16, hosts: 16, cores: 4}

topology:
  kind: torus
  bandwidth: 1Gbit/s        # 10 GB then take 80 s
  sharing: max-min

workloads:
  - model: poisson
    duration: 10d
    load: 0.7
    data: 10GB
    cores: [1, 2, 4, 8, 16, 32, 64]
    run_time: {distribution: lognormal, mean: 40m, cv: 2}
    estimates: {model: uniform, factor: 4}

brokering: {tie_break: random}
migration: {delay: 30s}

sweep:
  vary:
    - workloads.0.load=0.5,0.7,0.9
    - workloads.0.data=1GB,10GB,30GB,100GB
    - topology.sharing=none,max-min
    - brokering.kind=neighbour,subgrid
  baseline: neighbour
  seeds: 5
  labels:
    - workloads.0.load as Offered load
    - workloads.0.data as Data of a job
    - topology.sharing as Sharing
