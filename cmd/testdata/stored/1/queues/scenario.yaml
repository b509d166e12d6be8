version: 1
seed: 1
nodes:
  - name: cluster
    hosts: 2
    cores: 8
    speed: 1
    policy: capacity
    allocation: pack
    ties: instant
    power:
      idle: 90
      epsilon: 120
      full: 240
      down: 0
    queues:
      - name: production
        guarantee: 60
        max: 100
        priority: 1
        preemptable: false
        groups: 1
      - name: research
        guarantee: 40
        max: 100
        priority: 0
    calculator: single
    single_resource: cores
    preemption:
      interval: 3s
      wait: 15s
      round_limit: 0.1
      natural_termination: 0.2
      dead_zone: 0.1
      conservative: false
      balance: false
      balance_wait: 5m
      observe_only: false
      checkpoint: 30m
topology:
  kind: ring
  latency: 50ms
  bandwidth: 1Gbit/s
workloads:
  - name: production
    model: poisson
    jobs: 3
    load: 0.1
    cores: [1, 2, 4, 8]
    run_time:
      distribution: lognormal
      mean: 20m
      cv: 1
    group: 1
    estimates: exact
  - name: rush
    model: poisson
    jobs: 3
    load: 0.45
    cores: [1, 2, 4, 8]
    run_time:
      distribution: lognormal
      mean: 20m
      cv: 1
    group: 1
    estimates: exact
    start_at: 3d
  - name: research
    model: poisson
    jobs: 3
    load: 3
    cores: [4, 8, 16]
    run_time:
      distribution: lognormal
      mean: 4h
      cv: 1
    group: 2
    estimates: exact
brokering:
  kind: local
  decision_time: 0
  objective: completion
migration:
  delay: 0
  data: 0
recovery:
  jobs: requeue
  max_requeues: 100
  timeout: 5s
measures:
  slowdown_bound: 10s
  timeline_step: 10m
  warm_up: 0
  cool_down: 0
