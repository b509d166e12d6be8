# GPU sites that follow low carbon: a job goes where, and waits for when, its GPUs emit the least.
#
#     gridweave compare gpus.yaml --brokering subgrid:objective=completion,subgrid:defer=false,subgrid,central
#
# The intensities are made up. To use measured ones, write "carbon: {file: solar.csv}".

version: 1
seed: 1

nodes:
  - &site
    name: solar
    hosts: 4
    cores: 32
    policy: easy
    resources: [{name: gpu, count: 32, power: {idle: 50, busy: 400}}]    # watts for each GPU
    power: {idle: 150, full: 450}                                        # watts for each host
    carbon: {steps: [{at: 0, value: 480}, {at: 9h, value: 90}, {at: 17h, value: 480}], repeat: 1d}    # grams for a kWh
  - <<: *site
    name: wind
    carbon: {steps: [{at: 0, value: 110}, {at: 5h, value: 380}, {at: 22h, value: 110}], repeat: 1d}
  - <<: *site
    name: coal
    carbon: 700

topology:
  kind: full
  latency: 30ms

# A table of real jobs can give each its own number of GPUs, in a column "gpus".
workloads:
  - name: tuning
    model: poisson
    duration: 7d
    load: 0.04    # of the cores
    cores: 4
    resources: [{name: gpu, count: 2}]
    run_time: {distribution: lognormal, mean: 40m, cv: 1}
  - name: training
    model: poisson
    duration: 7d
    load: 0.08
    cores: 16
    resources: [{name: gpu, count: 8}]
    run_time: {distribution: lognormal, mean: 3h, cv: 0.7}

brokering:
  kind: subgrid
  objective: carbon    # or price, energy or completion
  allowance: 6h        # how much later than it could a job may complete
  defer: true          # whether it may wait for a cleaner hour, as well as move
  tie_break: random

migration:
  data: 20GB
