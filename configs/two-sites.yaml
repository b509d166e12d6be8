# Three jobs on two sites: one migration, small enough to follow by hand.
#
# The job "waiter" would start on a at 100 s. When b's job ends early, at 20 s, b offers it a
# better place, and it runs there from about 30 s. With a delay of 90 s it stays at home.

version: 1

nodes:
  - {name: a, cores: 1}
  - {name: b, cores: 1}

topology:
  latency: 1ms

workloads:
  - jobs:
      - {id: long, node: a, submit: 0, run_time: 100}
      - {id: short, node: b, submit: 0, run_time: 20, estimate: 200}
      - {id: waiter, node: a, submit: 1, run_time: 50}

brokering:
  kind: subgrid

migration:
  delay: 10s
