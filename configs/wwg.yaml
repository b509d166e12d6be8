# A user buys time on the World-Wide Grid, within a deadline and a budget.
#
#     gridweave run wwg.yaml      # one deadline and one budget
#     gridweave sweep wwg.yaml    # every deadline with every budget
#
# This is a reconstruction of the experiment of Buyya and Murshed (2002). The broker's rules and most of
# these figures could not be checked against the original, so expect its findings and not its numbers.

version: 1
seed: 1

nodes:
  - {name: user}            # it has no price, so it is not for sale
  - {name: R0, cores: 4, mips: 515, price: 8, policy: time-shared}    # Melbourne
  - {name: R1, cores: 4, mips: 377, price: 4, policy: time-shared}    # Tokyo
  - {name: R2, cores: 4, mips: 377, price: 3, policy: time-shared}    # Tokyo
  - {name: R3, cores: 2, mips: 377, price: 3, policy: time-shared}    # Tokyo
  - {name: R4, cores: 2, mips: 380, price: 2, policy: time-shared}    # Pisa
  - {name: R5, cores: 6, mips: 410, price: 5, policy: time-shared}    # Berlin
  - {name: R6, cores: 16, mips: 410, price: 5, policy: time-shared}   # Berlin
  - {name: R7, cores: 16, mips: 410, price: 4, policy: fcfs}          # Prague
  - {name: R8, cores: 2, mips: 380, price: 1, policy: time-shared}    # Portsmouth
  - {name: R9, cores: 4, mips: 410, price: 6, policy: time-shared}    # Manchester
  - {name: R10, cores: 8, mips: 377, price: 3, policy: time-shared}   # Chicago

topology:
  kind: full
  latency: 1us              # the experiment has no network

workloads:
  - model: bag
    node: user
    jobs: 200
    run_time: {distribution: uniform, min: 10000MI, max: 11000MI}

brokering:
  kind: economy
  strategy: cost            # or time, cost-time, conservative-time, none
  deadline: 600s            # for each job; or d_factor, relative to what the grid can do
  budget: 22000             # for all the jobs together; or b_factor, likewise

sweep:
  vary:
    - brokering.budget=5000..22000:1000
    - brokering.deadline=100s..3600s:500s
  seeds: 3
