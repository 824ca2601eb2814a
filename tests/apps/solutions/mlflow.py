def open_runs(me, job):
    yield from me.click("button", "Close")  # the assistant's panel, which takes a quarter of the window
    yield from me.click("button", "Model training")
    yield from me.follow(job.experiment)


def search_runs(me, condition):
    yield from me.type("metrics.rmse*", f"{condition}\n")


def best_run(me, job):
    yield from open_runs(me, job)
    yield from me.click("button", "Sort*")
    yield from me.click("menuitemcheckbox", job.metric)
    if not job.highest:
        yield from me.click("button", "Sort*")
        yield from me.click("button", "Sort ascending")
    first = yield from me.search(r'link "(\w+-\w+-\d+)".*\b(0\.\d+)', job.metric)
    return f"{first[1]}, with {first[2]}."


def rename_run(me, job):
    yield from open_runs(me, job)
    yield from search_runs(me, f"attributes.run_name = '{job.old}'")
    yield from me.click("checkbox", "", row=job.old)
    yield from me.click("button", "Rename")
    yield from me.type("New run name", job.new)
    yield from me.click("button", "Save")


def delete_runs(me, job):
    yield from open_runs(me, job)
    yield from search_runs(me, f"params.model = '{job.model}' and metrics.train_seconds > {job.seconds}")
    yield from me.click("checkbox", "Select all runs")
    yield from me.click("button", "Delete")
    yield from me.click("button", "Delete selected")
