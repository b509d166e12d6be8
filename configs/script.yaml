# A scheme of your own in a page of script: six sites that gossip about their load.
#
# The scheme is in gossip.star, beside this file. To see how it does against distributed backfilling:
#
#     gridweave compare script.yaml --brokering script,subgrid

version: 1
seed: 1

nodes:
  - {name: site, count: 6, hosts: 64}   # on a ring, so every site has two neighbours

workloads:
  - model: lublin
    duration: 14d
    load: [1.2, 0.4, 0.4]   # site-0 and site-3 get more work than they can do

brokering:
  kind: script
  file: gossip.star         # relative to this file
  params:                   # those that the script declares with param
    margin: 0.25

migration:
  delay: 30s
