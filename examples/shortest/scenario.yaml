# Two busy clusters that run their shortest jobs first.

nodes:
  - name: cluster
    count: 2
    hosts: 64
    policy: shortest
    overtakes: 100   # the policy's own key

workloads:
  - {model: lublin, duration: 30d, load: 0.7}

brokering:
  kind: local        # the default, subgrid, needs a policy that offers reservations
