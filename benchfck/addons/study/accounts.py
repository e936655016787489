"""A study's money: the price of each run, what all of them have cost, and what is still to come."""

import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from benchfck.addons.study.placing import Job
from benchfck.api.run_options import price_of
from benchfck.base.columns import columns
from benchfck.measuring.report.wording import counted, printable
from benchfck.measuring.run.budget import Budget, dollars_spent
from benchfck.measuring.run.spending import money
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.measuring.run.usage import output_limit


def reprice(runs: Sequence[StoredRun], jobs: Sequence[Job]) -> None:
    """In memory. A run that is no longer in the file takes the price that its model has there, if any."""
    priced = [(job, price) for job in jobs if (price := price_of(job.cell.options.price))]
    of_cells = {job.folder: price for job, price in priced if not job.failure}
    of_models = {(job.wanted.model, job.wanted.base_url): price for job, price in priced if job.wanted}
    listed = {job.folder for job in jobs if not job.failure}
    for run in runs:
        info = run.info
        price = (
            of_cells.get(run.folder) if run.folder in listed else of_models.get((info.model, info.base_url))
        )
        info.price = price or info.price


def cost_line(runs: Sequence[StoredRun], listed: Collection[Path]) -> Iterator[str]:
    """Its total is what the budget counts. There is no line if nothing has a price."""
    bills = {run: Budget(run, None, None).bill_of(run) for run in runs}
    total = math.fsum(bill.total.dollars or 0 for bill in bills.values())
    if not total and not any(run.info.price for run in runs):
        return
    own = [bill for run, bill in bills.items() if run.folder in listed]
    replies = [cost.dollars for bill in own for cost in bill.replies if cost.dollars]
    lost = [cost.dollars for bill in own for cost in bill.lost_tries if cost.dollars]
    others = [
        bill.total.dollars for run, bill in bills.items() if run.folder not in listed and bill.total.dollars
    ]
    parts = [
        f"{money(math.fsum(costs))} {words.format(counted(len(costs), noun))}"
        for costs, noun, words in (
            (replies, "reply", "for {}"),
            (lost, "try", "set aside for {} that brought no reply"),
            (others, "cell", "for {} left out of the results"),
        )
        if costs
    ]
    doubtful = [
        run for run, bill in bills.items() if bill.lost_tries or (run.is_scored and run.summary.unread_usage)
    ]
    bounded = all(output_limit(run.info.settings) for run in doubtful)
    line = f"Cost: {'' if not doubtful else 'up to ' if bounded else 'about '}{money(total)}"
    line += f" ({'; '.join(parts)})" if lost or others else ""
    unpriced = [run for run in runs if run.info.base_url and not run.info.price and not dollars_spent(run)]
    yield line + (f", without {counted(len(unpriced), 'cell')} of unknown price" if unpriced else "")


def forecast(jobs: Sequence[Job], budget: float | None, spent: float) -> Iterator[str]:
    rows = [["cell", "requests", "at most"]]
    most, unknown = 0.0, 0
    for job in jobs:
        estimate = job.estimate
        if not (job.is_billed or estimate.price) or not estimate.requests:
            cost = "free"
        elif estimate.most is None:
            cost, unknown = "no output limit" if estimate.price else "no price", unknown + 1
        else:
            cost, most = money(estimate.most), most + estimate.most
        rows.append([printable(job.cell.name), f"{estimate.requests:,}", cost])
    yield from columns(rows, numbers_from=1)
    yield f"requests: {sum(job.estimate.requests for job in jobs):,}"
    yield f"cost: at most {money(most)}" + (
        f", without {counted(unknown, 'cell')} of unknown cost" if unknown else ""
    )
    if budget:
        yield f"budget: {money(budget)}, of which {money(spent)} is spent"
