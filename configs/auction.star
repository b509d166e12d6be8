# A node auctions each job that must wait among its neighbours, and does so again from time to time.
#
# A bid is the time at which the job would finish at the bidder. The lowest wins if it beats the seller's own.

period = param("period", seconds=600)  # between two auctions of all the waiting jobs
margin = param("margin", seconds=60)  # by how much a bid must beat the seller's own finish
max_moves = param("max_moves", 3)

def on_start(node):
    node.state.bids = {}  # for each open auction, the bids of each neighbour that has answered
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
    node.state.bids[lot] = {}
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
    elif message.lot in node.state.bids:
        node.state.bids[message.lot][message.sender] = message.bids
        if len(node.state.bids[message.lot]) == len(node.neighbours):
            close(node, message.lot)

def close(node, lot):
    offers = {}  # for each job, the pairs of a finish and its bidder
    for bidder, bids in node.state.bids.pop(lot, {}).items():
        for job, finish in bids.items():
            offers.setdefault(job, []).append((finish, bidder))
    for job in sorted(offers):
        decide(award, job, min(offers[job]), candidates=1 + len(node.neighbours))

def award(node, job, offer):
    finish, bidder = offer
    if move(job, bidder, promised=finish):  # False if the job has started or left meanwhile
        count("awards")
