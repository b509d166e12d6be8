# Two groups share a cluster: research borrows idle cores, and production takes them back.
#
# To see how long production would wait without preemption, and what the checkpoints save:
#
#     gridweave run shares.yaml --set nodes.0.preemption=null
#     gridweave run shares.yaml --set nodes.0.preemption.checkpoint=0

version: 1
seed: 1

nodes:
  - name: cluster
    hosts: 32
    cores: 8
    power: {idle: 90, epsilon: 120, full: 240}
    policy: capacity
    queues:
      - {name: production, guarantee: 60%, priority: 1, preemptable: false, groups: [1]}
      - {name: research, guarantee: 40%}     # it takes every other job
    preemption:             # Hadoop's defaults: look for jobs to preempt every 3 s, and kill 15 s after a warning
      checkpoint: 30m       # a preempted job keeps its work up to the last multiple of this

workloads:
  - name: production        # light all week
    model: poisson
    group: 1
    duration: 7d
    load: 0.1
    cores: [1, 2, 4, 8]
    run_time: {distribution: lognormal, mean: 20m, cv: 1}
  - name: rush              # and heavy for half a day
    model: poisson
    group: 1
    start_at: 3d
    duration: 12h
    load: 0.45
    cores: [1, 2, 4, 8]
    run_time: {distribution: lognormal, mean: 20m, cv: 1}
  - name: research
    model: poisson
    group: 2
    duration: 7d
    load: 0.8
    cores: [4, 8, 16]
    run_time: {distribution: lognormal, mean: 4h, cv: 1}

brokering:
  kind: local
