# Four unlike EASY sites in three time zones, which lend each other cores within limits of their own.
#
#     gridweave compare federation.yaml --brokering local,neighbour,subgrid,central,stealing
#
# The sites' busy hours differ, so they have cores to lend each other. After "gridweave run", nodes.csv has
# each site's core-hours lent and borrowed.

version: 1
seed: 1

nodes:
  - name: stockholm
    cores: 100
    policy: easy
  - name: ithaca
    cores: 338
    policy: easy
    guests: {max_share: 30%}                    # guests together hold at most this much of the site
  - name: san-diego
    cores: 128
    policy: easy-sjbf
    guests: {max_cores: 64, max_run_time: 12h}  # limits on each guest
  - name: la-jolla
    cores: 512
    speed: 1.5
    policy: easy
    guests: {from: [san-diego, ithaca], max_share: 20%}

topology:
  kind: full
  latency: 60ms

# To put a real trace in, replace a site's workload by a line such as this:
#
#     - {file: KTH-SP2.swf.gz, node: stockholm, align: week, until: 60d}
#
# With "align: week" every job keeps its local weekday and hour, whatever the trace's year. If the trace has no headers
# for its time, add them: "time_zone: US/Eastern, time_zero: 1996-06-26 16:06".
workloads:
  # A model's day begins at start_at, which is the site's midnight on the clock of Stockholm.
  - {model: lublin, node: stockholm, duration: 30d, load: 0.75, estimates: uniform}
  - {model: lublin, node: ithaca, duration: 30d, load: 0.7, estimates: uniform, start_at: 6h}
  - {model: lublin, node: san-diego, duration: 30d, load: 0.8, estimates: uniform, start_at: 9h}
  - {model: lublin, node: la-jolla, duration: 30d, load: 0.5, estimates: uniform, start_at: 9h}

brokering:
  kind: subgrid
  min_gain: 5m    # a job moves only if it is forecast to complete more than this much earlier

migration:
  delay: 60s
