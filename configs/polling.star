# A broker polls the nodes for their load, and sends each new job to the one that seems least loaded.
#
# The job waits at its origin for the broker's order. If none comes, it stays there.

period = param("period", seconds=60)  # between two polls

# The nodes

def on_submit(node, job):
    hold(job)
    send(node.broker, "request", job=job)
    after(reply_timeout(node.broker), give_up, job)

def give_up(node, job):
    if job in node.held:
        queue(job)
        count("timeouts")

def on_message(node, message):
    if message.kind == "poll":
        send_once(message.sender, "report", demand=node.demand)
    elif message.job in node.held:
        move(message.job, message.to)

# The broker

def on_broker_start(broker):
    broker.state.demand = {node: 0 for node in broker.nodes}
    count("timeouts", 0)
    every(period, poll)

def poll(broker):
    send_once(broker.nodes, "poll")

def on_broker_message(broker, message):
    if message.kind == "report":
        broker.state.demand[message.sender] = message.demand
    else:
        decide(place, message.job, candidates=len(broker.nodes))

def place(broker, job):
    demand = broker.state.demand
    able = [node for node in broker.nodes if node.admits(job)]
    best = job.node  # which rejects the job if no node admits it
    if able:
        # Among equally loaded nodes the job's own comes first, since that takes no move.
        best = min(able, key=lambda node: (demand[node] / (node.cores * node.speed), node != job.node))
        demand[best] += best.cores_for(job)
    send(job.node, "order", job=job, to=best)
