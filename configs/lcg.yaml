# Replays 11 days of the LHC Computing Grid on its 170 sites (needs the trace).
#
# The trace is not shipped. Download the LCG log, in the Standard Workload Format, from the
# Parallel Workloads Archive (https://www.cs.huji.ac.il/labs/parallel/workload/) and save it beside
# this file as LCG.swf.gz, or say where it is:
#
#     gridweave run lcg.yaml --set workloads.0.file=/path/to/LCG.swf.gz
#
# The log was given by Hui Li. If you publish, name him and the archive, and cite Feitelson et al.,
# "Experience with using the Parallel Workloads Archive".
#
# The log records neither the sites' sizes nor their links. Those below are made up. With equal sizes, the
# busiest sites are overloaded when they work alone, so give each its own size before comparing with "local".

version: 1

nodes:
  - name: site
    count: 170
    hosts: 8
    cores: 4
    power: {idle: 90, epsilon: 120, full: 240}

topology:
  kind: small-world
  degree: 6
  latency: 20ms

workloads:
  - name: lcg
    file: LCG.swf.gz
    node_from: partition    # the log's site k submits at the k-th node

brokering:
  kind: subgrid
  tie_break: random         # so that no site is favoured for its number

migration:
  delay: 30s
