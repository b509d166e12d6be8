# Sparrow's rules against a central queue: the response time of bags of short tasks, by load, with and without costs.
#
#     gridweave sweep sparrow.yaml
#
# Where messages are free, this is the figure of Ousterhout et al. (SOSP 2013), on a tenth of their 10,000 machines, and
# the central queue is the ideal. Where they cost time, its broker must take in one for every task, and falls behind.

version: 1
seed: 1

nodes:
  - name: worker
    count: 1000
    cores: 4

topology:
  kind: full
  latency: 500us            # a round trip of 1 ms, as in one data centre

workloads:
  - model: poisson
    duration: 5s
    load: 0.3
    tasks: 100
    task_times: per-bag     # so a bag takes 100 ms on average if none of its tasks waits
    run_time: {distribution: exponential, mean: 100ms}
    node_from: random       # every node is the scheduler of the bags that are submitted there

brokering:
  kind: sparrow

measures:
  warm_up: 1s               # the grid starts empty, so leave the first bags out of the means
  slowdown_bound: 10ms      # with the usual 10 s, every task's slowdown would be 1

sweep:
  vary:
    - workloads.0.load=0.1,0.3,0.5,0.6,0.7,0.8,0.9
    - brokering.costs.message=0,33us      # 30,000 messages a second, the fastest that has been published for one broker
  brokering:
    - central-queue
    - sparrow:rule=late
    - sparrow:rule=batch
    - sparrow:rule=per-task
    - sparrow:rule=random
  labels:
    - workloads.0.load as Load
    - brokering.costs.message as Cost of a message
    - central-queue as central queue
    - sparrow:rule=late as late binding
    - sparrow:rule=batch as batch sampling
    - sparrow:rule=per-task as per-task sampling
    - sparrow:rule=random as random
  seeds: 4
