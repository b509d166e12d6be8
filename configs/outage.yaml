# What one failure costs: six hours without the central broker, against six hours without one node of a subgrid.
#
#     gridweave compare outage.yaml --brokering central,subgrid
#
# Add --set outages=null to see the two when nothing fails, and central:fallback=local to the list for a centre whose
# nodes carry on without it.

version: 1
seed: 1

nodes:
  - name: site
    count: 16
    hosts: 8
    cores: 4
    power: {idle: 90, epsilon: 120, full: 240, down: 5}

topology:
  kind: torus

workloads:
  - model: poisson
    duration: 2d
    load: 0.6
    cores: [1, 2, 4, 8]
    run_time: {distribution: lognormal, mean: 30m, cv: 1}

brokering:
  kind: subgrid
  tie_break: random         # so that no site is favoured for its number

migration:
  delay: 30s

outages:
  - {broker: all, at: 12h, for: 6h, under: central}
  - {node: site-5, at: 12h, for: 6h, under: subgrid}
  # - {node: site, mtbf: 7d, mttr: 2h}     # each node of the group fails by itself, under every scheme
  # - {link: [site-0, site-1], at: 1d}     # this link never comes back

recovery:
  jobs: requeue             # or fail
  timeout: 5s
