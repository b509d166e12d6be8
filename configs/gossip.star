# Nodes tell their neighbours their load, and send each new job to the one that seems least loaded.
#
# A job moves at most once. It needs no on_arrival, since a job that arrives joins the queue.

margin = param("margin", 0.25)  # by how much a neighbour's load must be lower to be worth a move


def on_start(node):
    node.state.heard = {other: 0 for other in node.neighbours}  # each neighbour's demand for cores


def on_load_change(node):
    send(node.neighbours, "report", demand=node.demand)


def on_message(node, message):
    node.state.heard[message.sender] = message.demand


def on_submit(node, job):
    decide(place, job, candidates=1 + len(node.neighbours))


def place(node, job):
    heard = node.state.heard
    best = node if node.admits(job) else None
    least = node.load_factor - margin
    for other in node.neighbours:
        factor = heard[other] / (other.cores * other.speed)
        if (best == None or factor < least) and other.admits(job):
            best, least = other, factor

    if best == None or best == node:
        queue(job)  # which sends a job that is too large on to the nearest node that admits it
    else:
        heard[best] += best.cores_for(job)  # or a burst would all go to one neighbour
        move(job, best)
