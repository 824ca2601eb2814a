def revenue(me, job):
    yield from me.select("Region", job.region)
    yield from me.select("Products", list(job.products))
    yield from me.on("type", "slider", "Quarter*", text=job.quarter)
    return (yield from me.search(r"Revenue\s+(\$[\d,]+)", "Revenue"))[1]


def restock(me, job):
    yield from me.select("Region", job.region)
    yield from me.click("tab", "Restock")
    yield from me.select("Product", job.product)
    yield from me.type("Quantity", job.quantity)
    if job.urgent:
        yield from me.click("checkbox", "Urgent")
    yield from me.type("Note", job.note)
    yield from me.click("button", "Request restock")


def export(me, job):
    yield from me.select("Region", job.region)
    yield from me.select("Products", job.product)
    yield from me.click("tab", "Orders")
    yield from me.click("button", "Download CSV")
