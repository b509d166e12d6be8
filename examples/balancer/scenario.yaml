# A ring of six sites, two of them overloaded, with a broker that polls them.

nodes:
  - {name: site, count: 6, hosts: 64}

workloads:
  - {model: lublin, duration: 14d, load: [1.2, 0.4, 0.4]}

brokering:
  kind: balancer
  interval: 1m   # the scheme's own key

migration:
  delay: 30s
