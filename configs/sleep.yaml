# Idle hosts switch off: what that saves, and what it costs in waiting.
#
#     gridweave run sleep.yaml
#     gridweave sweep sleep.yaml    # several values of sleep_after, against hosts that stay on

version: 1
seed: 1

nodes:
  - name: cluster
    hosts: 64
    cores: 8
    policy: easy
    power:                  # watts, for one host
      idle: 95
      epsilon: 120
      full: 240
      sleep_after: 10m
      asleep: 10
      shutdown: {time: 30s, watts: 110}
      boot: {time: 150s, watts: 140}
    pue: 1.3
    electricity_price: 0.25 # for a kWh

workloads:
  - model: lublin           # this model submits few jobs at night
    duration: 14d
    load: 0.4

brokering:
  kind: local

sweep:
  vary:
    - nodes.0.power.sleep_after=null,1m,10m,1h,4h
  seeds: 5
