# A node auctions each job that must wait among its neighbours, and does so again from time to time.
#
# A bid is the time at which the job would finish at the bidder. The lowest wins if it beats the seller's own.

period = param("period", seconds=600)  # between two auctions of all the waiting jobs
margin = param("margin", seconds=60)  # by how much a bid must beat the seller's own finish
max_moves = param("max_moves", 3)

def on_start(node):
    node.state.lots = {}  # for each open auction, its jobs and the bids of each neighbour that has answered
    node.state.opened = 0
    count("awards", 0)
    every(period, lambda node: auction(node, [job for job in node.waiting if job.moves < max_moves]))

def on_submit(node, job):
    queue(job)
    if node.admits(job) and forecast().start(job) > now():
        auction(node, [job])

def auction(node, jobs):
    if not jobs or not node.neighbours:
        return
    own, lot = forecast(), node.state.opened
    node.state.opened += 1
    node.state.lots[lot] = (jobs, {})
    send_once(node.neighbours, "call", lot=lot, asking={job: own.finish(job) - margin for job in jobs})
    after(reply_timeout(node.neighbours), close, lot)

def on_message(node, message):
    if message.kind == "call":
        own, bids = forecast(), {}
        for job, asking in message.asking.items():
            if own.finish(job) < asking:
                bids[job] = own.finish(job)
                own.add(job)  # so that no hole is promised twice
        send_once(message.sender, "bids", lot=message.lot, bids=bids)
    elif message.lot in node.state.lots:
        _, answers = node.state.lots[message.lot]
        answers[message.sender] = message.bids
        if len(answers) == len(node.neighbours):
            close(node, message.lot)

def close(node, lot):
    if lot in node.state.lots:
        jobs, answers = node.state.lots.pop(lot)
        # Every job has been tried here and on each neighbour that answered, whether that made a bid or not.
        decide(award, jobs, answers, candidates=len(jobs) * (1 + len(answers)))

def award(node, jobs, answers):
    for job in jobs:
        offers = [(bids[job], bidder) for bidder, bids in answers.items() if job in bids]
        if offers:
            finish, bidder = min(offers)
            if move(job, bidder, promised=finish):  # False if the job has started or left meanwhile
                count("awards")
