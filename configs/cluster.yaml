# One cluster under EASY backfilling, with Poisson arrivals.
#
# To replay a trace instead, replace the workload with "- file: my-trace.swf.gz".

version: 1
seed: 1

nodes:
  - name: cluster
    hosts: 16
    cores: 8
    policy: easy            # or fcfs, easy-sjbf, conservative
    allocation: pack        # or spread, exclusive
    power: {idle: 90, epsilon: 120, full: 240}

workloads:
  - model: poisson
    jobs: 20000
    load: 0.8
    cores: [1, 1, 2, 4, 8, 16, 64]   # each entry is equally likely
    run_time: {distribution: lognormal, mean: 1h, cv: 2}
    estimates: {model: rounded, factor: 3}

brokering:
  kind: local
