version: 1
seed: 1
nodes:
  - name: east
    hosts: 16
    cores: 8
    power:
      idle: 95
      full: 240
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
    carbon:
      steps:
        - at: 0
          value: 450
        - at: 8h
          value: 60
        - at: 16h
          value: 450
      repeat: 1d
    hosts: 16
    cores: 8
    power:
      idle: 95
      full: 240
      sleep_after: 5m
      asleep: 10
      shutdown:
        time: 30s
        watts: 110
      boot:
        time: 90s
        watts: 140
    pue: 1.2
  - name: west
    carbon:
      steps:
        - at: 0
          value: 450
        - at: 16h
          value: 60
      repeat: 1d
    hosts: 16
    cores: 8
    power:
      idle: 95
      full: 240
      sleep_after: 5m
      asleep: 10
      shutdown:
        time: 30s
        watts: 110
      boot:
        time: 90s
        watts: 140
    pue: 1.2
topology:
  kind: full
  latency: 100ms
workloads:
  - model: poisson
    load: 0.3
    cores:
      - 1
      - 2
      - 4
      - 8
      - 16
    run_time:
      distribution: lognormal
      mean: 45m
      cv: 1
    jobs: 3
brokering:
  kind: subgrid
  objective: carbon
  allowance: 1h
migration:
  data: 2GB
  joules_per_byte: 1e-6
measures:
  timeline_step: 10m
sweep:
  vary:
    - migration.delay=0s,1m
  seeds: 2
  job_files: false
