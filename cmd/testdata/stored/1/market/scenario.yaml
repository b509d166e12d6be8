version: 1
seed: 1
nodes:
  - name: user
    hosts: 1
    cores: 1
    speed: 1
    policy: conservative
    allocation: pack
    ties: instant
  - name: R0
    hosts: 1
    cores: 4
    mips: 515
    price: 8
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R1
    hosts: 1
    cores: 4
    mips: 377
    price: 4
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R2
    hosts: 1
    cores: 4
    mips: 377
    price: 3
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R3
    hosts: 1
    cores: 2
    mips: 377
    price: 3
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R4
    hosts: 1
    cores: 2
    mips: 380
    price: 2
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R5
    hosts: 1
    cores: 6
    mips: 410
    price: 5
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R6
    hosts: 1
    cores: 16
    mips: 410
    price: 5
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R7
    hosts: 1
    cores: 16
    mips: 410
    price: 4
    policy: fcfs
    allocation: pack
    ties: instant
  - name: R8
    hosts: 1
    cores: 2
    mips: 380
    price: 1
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R9
    hosts: 1
    cores: 4
    mips: 410
    price: 6
    policy: time-shared
    allocation: pack
    ties: instant
  - name: R10
    hosts: 1
    cores: 8
    mips: 377
    price: 3
    policy: time-shared
    allocation: pack
    ties: instant
topology:
  kind: full
  latency: 1us
  bandwidth: 1Gbit/s
workloads:
  - name: w0
    model: bag
    jobs: 6
    cores: 1
    run_time:
      distribution: uniform
      min: 10s
      max: 11s
    node: user
    estimates: exact
brokering:
  kind: economy
  decision_time: 0
  objective: completion
  strategy: cost
  deadline: 10m
  budget: 22000
  jobs_per_core: 1
migration:
  delay: 0
  data: 0
recovery:
  jobs: requeue
  max_requeues: 100
  timeout: 5s
measures:
  slowdown_bound: 10s
  timeline_step: 1s
  warm_up: 0
  cool_down: 0
sweep:
  vary: ['brokering.budget=5000..22000:1000', 'brokering.deadline=100s..3600s:500s']
  seeds: 3
  job_files: false
