# Central or subgrid? The size of grid at which one broker can no longer keep up, when scheduling costs time.
#
#     gridweave sweep crossover.yaml
#
# All the schemes pay the same for a message and for a placement, and all may start a job at home without asking.
# The jobs are short on purpose: a grid gets 0.57 of them a second for each node. With jobs of an hour, one broker
# would do for 600 times as many nodes.

version: 1
seed: 1

nodes:
  - name: site
    count: 16
    hosts: 4
    cores: 4

topology:
  kind: torus
  latency: 2ms              # 400 km of fibre; 4,096 sites are then at most 128 ms apart, as on Earth

workloads:
  - model: poisson          # many small tasks
    duration: 60s
    load: 0.8
    cores: [1, 2, 4, 8]
    run_time: {distribution: lognormal, mean: 6s, cv: 1.5}
    estimates: {model: uniform, factor: 2}

brokering:
  kind: subgrid
  tie_break: random
  costs:
    message: 100us
    job: 1.8ms              # with a broker's two messages a job this makes 2 ms, or the 500 jobs/s that Slurm sustains

migration:
  delay: 200ms

measures:
  warm_up: 20s              # the grid starts empty, so leave the first jobs out of the means

sweep:
  vary:
    - nodes.0.count=16..4096:x4
    - brokering.costs.job=1.8ms,14.8ms    # Slurm's rate, and the slowest that has been published
  brokering:
    - subgrid                             # each node deals with 4 others
    - subgrid:radius=2                    # with 12, which is about as many as a region has
    - central:home_first=true
    - hierarchical:home_first=true:threshold=1s:summary_period=1s
  labels:
    - nodes.0.count as Nodes
    - brokering.costs.job as Cost of a job
    - subgrid as subgrid, radius 1
    - subgrid:radius=2 as subgrid, radius 2
    - central:home_first=true as central
    - hierarchical:home_first=true:threshold=1s:summary_period=1s as hierarchical
  seeds: 4
