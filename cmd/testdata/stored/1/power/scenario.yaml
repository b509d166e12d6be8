version: 1
seed: 1
nodes:
  - name: east
    hosts: 16
    cores: 8
    speed: 1
    policy: conservative
    allocation: pack
    ties: instant
    power:
      idle: 95
      epsilon: 95
      full: 240
      down: 0
      sleep_after: 5m
      asleep: 10
      shutdown:
        time: 30s
        watts: 110
      boot:
        time: 90s
        watts: 140
    pue: 1.2
    carbon:
      steps:
        - at: 0
          value: 60
        - at: 8h
          value: 450
      repeat: 1d
  - name: middle
    hosts: 16
    cores: 8
    speed: 1
    policy: conservative
    allocation: pack
    ties: instant
    power:
      idle: 95
      epsilon: 95
      full: 240
      down: 0
      sleep_after: 5m
      asleep: 10
      shutdown:
        time: 30s
        watts: 110
      boot:
        time: 90s
        watts: 140
    pue: 1.2
    carbon:
      steps:
        - at: 0
          value: 450
        - at: 8h
          value: 60
        - at: 16h
          value: 450
      repeat: 1d
  - name: west
    hosts: 16
    cores: 8
    speed: 1
    policy: conservative
    allocation: pack
    ties: instant
    power:
      idle: 95
      epsilon: 95
      full: 240
      down: 0
      sleep_after: 5m
      asleep: 10
      shutdown:
        time: 30s
        watts: 110
      boot:
        time: 90s
        watts: 140
    pue: 1.2
    carbon:
      steps:
        - at: 0
          value: 450
        - at: 16h
          value: 60
      repeat: 1d
topology:
  kind: full
  latency: 100ms
  bandwidth: 1Gbit/s
workloads:
  - name: w0
    model: poisson
    jobs: 3
    load: 2
    cores: [1, 2, 4, 8, 16]
    run_time:
      distribution: lognormal
      mean: 45m
      cv: 1
    estimates: exact
brokering:
  kind: subgrid
  decision_time: 0
  objective: carbon
  allowance: 1h
  radius: 1
  period: 0
migration:
  delay: 0
  data: 2GB
  joules_per_byte: 0.000001
outages:
  - node: east
    at: 10m
    for: 5m
recovery:
  jobs: requeue
  max_requeues: 100
  timeout: 5s
measures:
  slowdown_bound: 10s
  timeline_step: 10m
  warm_up: 0
  cool_down: 0
