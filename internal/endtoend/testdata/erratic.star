# A scheme that does everything at random, to try the whole vocabulary. It loses no job, and ends.

def place_brokers(nodes):
    return [broker_at(nodes[0]), broker_at(nodes[2], serves=nodes[2:4])]

def on_start(node):
    every(random.randint(20, 90), offer_waiting)

def on_submit(node, job):
    choice = random.randint(0, 3) if job.moves < 3 else 0
    if choice == 0:
        queue(job)
    elif choice == 1:
        decide(scatter, job, candidates=2)
    else:
        hold(job)
        (send if choice == 2 else send_once)(node.broker, "request", job=job)
        after(random.uniform(0, 30), lambda node: queue(job))

on_arrival = on_submit

def on_undelivered(node, job, to):
    count("undelivered")
    queue(job)

def scatter(node, job):
    move(job, random.choice([other for other in all_nodes() if other.admits(job)] or [node]))

def offer_waiting(node):
    jobs = [job for job in node.waiting if job.moves < 3]
    if jobs:
        send_once(random.choice(node.neighbours), "offer", jobs=jobs[:3], own=forecast())

def on_end(node, job):
    if node.free_cores > 0 and not node.waiting and random.random() < 0.2:
        offer_waiting(node)

def on_message(node, message):
    if message.kind == "offer":
        own = forecast()
        for job in message.jobs:
            if own.finish(job) < message.own.finish(job):
                send(message.sender, "order", job=job, to=node, finish=own.finish(job))
                own.add(job)
    else:
        count("moved", int(move(message.job, message.to, promised=message.finish)))

def on_broker_message(broker, message):
    decide(order, [message.job], candidates=len(broker.nodes))

def order(broker, jobs):
    able = [node for node in broker.nodes if node.admits(jobs[0])]
    if able:
        send(jobs[0].node, "order", job=jobs[0], to=random.choice(able), finish=math.inf)
