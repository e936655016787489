"""A study's money: the price of each run, what all of them have cost, and what is still to come."""

import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from benchfck.addons.study.placing import Job
from benchfck.base.columns import columns
from benchfck.measuring.report.wording import counted, printable
from benchfck.measuring.run.budget import Budget
from benchfck.measuring.run.spending import Charge, money
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.measuring.run.usage import output_limit


def reprice(runs: Sequence[StoredRun], jobs: Sequence[Job]) -> None:
    """In memory. A run that is no longer in the file takes the price that its model has there, if any."""
    wanted = [(job, job.wanted) for job in jobs if job.wanted]
    of_models = {(info.model, info.base_url): info.price for _, info in wanted if info.price}
    of_cells = {job.folder: info.price for job, info in wanted if not job.failure}
    for run in runs:
        info = run.info
        info.price = of_cells.get(run.folder, of_models.get((info.model, info.base_url))) or info.price


def cost_line(runs: Sequence[StoredRun], listed: Collection[Path]) -> Iterator[str]:
    """Its total is what the budget counts. There is no line if nothing has a price."""
    replies, lost, others = list[Charge](), list[Charge](), list[Charge]()
    uncounted, unpriced = [], 0
    for run in runs:
        bill = Budget(run, None, None).bill_of(run)
        if bill.lost_tries or (run.is_scored and run.summary.unread_usage):
            uncounted.append(run)
        if not bill.total.dollars:
            unpriced += bool(run.info.base_url and bill.total.tokens and not run.info.price)
        elif run.folder in listed:
            replies, lost = replies + bill.replies, lost + bill.lost_tries
        else:
            others.append(bill.total)
    if not (replies or lost or others):
        return
    bound = "up to " if all(output_limit(run.info.settings) for run in uncounted) else "about "
    parts = [
        replies and f"{_sum(replies)} for {counted(len(replies), 'reply')}",
        lost and f"{_sum(lost)} set aside for {counted(len(lost), 'try')} that brought no reply",
        others and f"{_sum(others)} for {counted(len(others), 'cell')} left out of the results",
    ]
    line = f"Cost: {bound if uncounted else ''}{_sum(replies + lost + others)}"
    line += f" ({'; '.join(part for part in parts if part)})" if lost or others else ""
    yield line + (f", without {counted(unpriced, 'cell')} of unknown price" if unpriced else "")


def _sum(costs: Sequence[Charge]) -> str:
    return money(math.fsum(cost.dollars or 0 for cost in costs))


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
    without = f", without {counted(unknown, 'cell')} of unknown cost" if unknown else ""
    yield f"cost: at most {money(most)}{without}"
    if budget:
        yield f"budget: {money(budget)}, of which {money(spent)} is spent"
