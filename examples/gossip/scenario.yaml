# A ring of six sites, two of them overloaded, that gossip about their load.

nodes:
  - {name: site, count: 6, hosts: 64}

workloads:
  - {model: lublin, duration: 14d, load: [1.2, 0.4, 0.4]}

brokering:
  kind: gossip
  margin: 0.25   # the scheme's own key

migration:
  delay: 30s
