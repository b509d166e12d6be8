# Sixteen unequally loaded sites share their work by distributed backfilling.
#
# A third of the sites get more work than they can do. To see what they would suffer alone:
#
#     gridweave run torus.yaml --set brokering.kind=local

version: 1
seed: 1

nodes:
  - name: site              # site-0 ... site-15
    count: 16
    hosts: 16
    cores: 4                # per host
    policy: conservative    # subgrid brokering needs every waiting job to have a reservation
    power: {idle: 90, epsilon: 120, full: 240}   # watts per host

topology:
  kind: torus               # 4 x 4, so every site has four neighbours
  latency: 50ms             # per link
  bandwidth: 1Gbit/s

workloads:
  - model: lublin           # an independent stream of jobs at each site
    duration: 14d
    load: [1.2, 0.5, 0.6]   # offered load of site-0, site-1, site-2, and so on in turn
    estimates: {model: uniform, factor: 4}   # users ask for 1 to 4 times what they need

brokering:
  kind: subgrid             # or neighbour, or local
  radius: 1                 # a subgrid is a site and those within one hop
  tie_break: random         # so that no site is favoured for its number

migration:                  # what moving a waiting job costs, beyond the latency
  delay: 30s
  data: 1GB
