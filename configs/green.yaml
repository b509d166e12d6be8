# Follow the green: jobs go to where the sun is shining, if they then complete at most an hour later.
#
#     gridweave compare green.yaml --brokering subgrid:objective=completion,subgrid,central
#
# The intensities are made up. To use measured ones, write "carbon: {file: west.csv}".

version: 1
seed: 1

nodes:
  - &site
    name: east
    hosts: 16
    cores: 8
    power: {idle: 95, full: 240, sleep_after: 5m, asleep: 10, shutdown: {time: 30s, watts: 110}, boot: {time: 90s, watts: 140}}
    pue: 1.2
    carbon: {steps: [{at: 0, value: 60}, {at: 8h, value: 450}], repeat: 1d}    # grams for a kWh
  - <<: *site
    name: middle
    carbon: {steps: [{at: 0, value: 450}, {at: 8h, value: 60}, {at: 16h, value: 450}], repeat: 1d}
  - <<: *site
    name: west
    carbon: {steps: [{at: 0, value: 450}, {at: 16h, value: 60}], repeat: 1d}

topology:
  kind: full
  latency: 100ms

workloads:
  - model: poisson
    duration: 7d
    load: 0.3
    cores: [1, 2, 4, 8, 16]
    run_time: {distribution: lognormal, mean: 45m, cv: 1}

brokering:
  kind: subgrid
  objective: carbon         # or energy, or completion
  allowance: 1h
  tie_break: random         # so that no site is favoured for its number

migration:
  data: 2GB
  joules_per_byte: 1e-6
