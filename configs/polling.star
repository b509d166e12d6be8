# A broker polls the nodes for their load, and sends each new job to the one that seems least loaded.
#
# The job waits at its origin for the broker's order. If the polls stop coming, the node runs it after all.

period = param("period", seconds=60)  # between two polls

# The nodes

def on_start(node):
    node.state.polled = now()
    count("fallbacks", 0)
    every(period, check_broker)

def on_return(node):
    node.state.polled = now()  # The polls that it has missed say nothing about the broker.

def on_submit(node, job):
    hold(job)
    send(node.broker, "request", job=job)

def check_broker(node):
    if now() - node.state.polled > period + reply_timeout(node.broker):
        for job in node.held:
            queue(job)
            count("fallbacks")

def on_message(node, message):
    if message.kind == "poll":
        node.state.polled = now()
        send_once(message.sender, "report", demand=node.demand)
    elif message.job in node.held:
        move(message.job, message.to)

# The broker

def on_broker_start(broker):
    broker.state.demand = {node: 0 for node in broker.nodes}
    every(period, lambda broker: send_once(broker.nodes, "poll"))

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
