"""Prices and budgets: what may have been billed is counted, and a budget is not passed."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.loopback import DROP, completion, error, streamed
from harness.small import TASKS, lines, summary

from benchfck import CheckFailed, run_suite
from benchfck.api.run_options import run_options
from benchfck.api.run_suite import Listener, carry_out
from benchfck.measuring.run.budget import Allowance, dollars_spent
from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.measuring.run.store.run_records import Response
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.measuring.run.usage import Usage, numbers_in, usage_of

USAGE = {"prompt_tokens": 250, "completion_tokens": 750}


def test_a_dry_run_gives_dollars(ask, small):
    prompts = sum(task.prompt_tokens for task in small.index()) / 1000
    said = ask("--dry-run", "--price", "$1000, 2000", "--max-tokens", 100).stdout
    assert f"at most ${1.25 * prompts + 4:.2f} (${prompts:.2f} for the prompts, more if" in said
    assert "up to $4.00 for output" in said
    assert "output without a limit" in ask("--dry-run", "--price", "1,2").stdout


def test_a_budget_in_dollars_holds_over_resumes_and_the_price_is_remembered(ask, server, run):
    server.script = lambda *_: completion("", usage=USAGE)  # $1 each
    ask("--price", "100,1300", "--budget", 5.5, "--max-tokens", 800, "--concurrency", 8)
    for budget, replies in ((5.5, 5), (8.5, 8)):
        result = ask("--budget", budget, "--max-tokens", 800, "--concurrency", 8)
        assert (result.returncode, len(server.asked)) == (0, replies)
    assert "stopped at the budget of $8.50" in result.stderr
    assert "cost: $8.00, at --price" in result.stdout
    assert "all agree" in verify_run(run)


@pytest.mark.parametrize(
    ("more", "dollars"),
    [
        ({"cost": 0.25, "cost_details": {"upstream_inference_cost": 0.25}}, 0.25),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, 2.25),
    ],
)
def test_the_servers_own_cost_beats_the_price(ask, server, run, more, dollars):
    server.script = lambda *_: completion("", usage=USAGE | more)
    ask("--price", "100,1300")
    assert (summary(run)["dollars"], summary(run)["dollars_source"]) == (TASKS * dollars, "server")


def test_reasoning_that_shows_only_in_the_total_is_paid_as_output(ask, server, run):
    server.script = lambda *_: completion("", usage=USAGE | {"total_tokens": 2250})
    ask("--price", "0,500")
    assert (summary(run)["dollars"], summary(run)["completion_tokens"]) == (TASKS, 2000 * TASKS)


def test_a_cost_of_zero_does_not_beat_the_price(ask, server, run):
    server.script = lambda *_: completion("?", usage=USAGE | {"cost": 0})
    assert "cost: $0.00, as the server" in ask("--limit", 1).stdout
    assert "cost: $2.00, at --price" in ask("--limit", 1, "--price", "100,1300").stdout


def test_usage_that_cannot_be_read_is_charged_at_the_limit_with_a_warning(ask, server, run):
    server.script = lambda *_: completion("?", usage={"prompt_tokens": 0, "completion_tokens": 0})
    result = ask("--limit", 3, "--price", "0,1000", "--max-tokens", 1000)
    assert (summary(run)["dollars"], summary(run)["unread_usage"]) == (3, 3)
    assert "cannot be read" in result.stderr


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ({"prompt_tokens": "30", "completion_tokens": 9.0}, Usage(30, 9)),
        ({"prompt_tokens": True, "completion_tokens": -4, "cost": "nan", "reasoning_tokens": 0}, Usage()),
        ({"prompt_tokens": 30, "total_tokens": 39}, Usage(30, 9)),
        ({"total_tokens": 39}, Usage(unsplit_tokens=39)),
        ({"prompt_tokens": 30, "completion_tokens": 9, "total_tokens": 99}, Usage(30, 69, None, 60)),
        ({"prompt_tokens": 30, "completion_tokens": 9, "reasoning_tokens": 60}, Usage(30, 69, 60, 60)),
        ({"prompt_tokens": 30, "completion_tokens": 9, "cache_read_input_tokens": 20}, Usage(30, 9)),
        (
            {"input_tokens": 0, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 10},
            Usage(30, cache_write_tokens=10),
        ),
    ],
)
def test_usage_is_read_under_any_name_and_never_taken_for_zero(sent, read):
    assert usage_of(Response(task_id="", response="", usage=numbers_in(sent))) == read


class Biller:
    """Misbehaves at random, in a few ways that its seed picks, and keeps a true bill."""

    PRICE, LIMIT = (200, 1000), 1000

    def __init__(self, suite, seed, *, keeps_limit):
        self.prompts = {task.task_id: task.prompt_tokens for task in suite.index()}
        self.seed, self.keeps_limit, self.bills = seed, keeps_limit, []

    def __call__(self, task_id, tries):
        draw = random.Random(f"{self.seed} {task_id} {tries}")
        read = round(1.5 * self.prompts[task_id])
        written = draw.randint(600, self.LIMIT - 1) * (1 if self.keeps_limit else 4)
        counts = {"prompt_tokens": read, "completion_tokens": written}
        honest = {
            "plain": counts,
            "floats": {name: float(count) for name, count in counts.items()},
            "text": {name: str(count) for name, count in counts.items()},
            "renamed": {"input_tokens": read, "output_tokens": written},
            "total only": counts | {"completion_tokens": 5, "total_tokens": read + written},
            "cost 0": counts | {"cost": 0},
            "cached": counts | {"prompt_tokens_details": {"cache_write_tokens": read}},
        }
        replies = {name: completion("?", usage=usage) for name, usage in honest.items()}
        replies["turned down"] = error(429, "wait")
        if self.keeps_limit:  # no client can bound a bill that has no limit and is never shown
            replies |= {
                "absent": completion("?"),
                "zero": completion("?", usage=dict.fromkeys(counts, 0)),
                "broken": streamed("so far", {"error": {"message": "Internal", "code": 500}}, "[DONE]"),
                "dropped": DROP,
                "gateway": error(504, "slow"),
            }
        way = draw.choice(random.Random(self.seed).sample(sorted(replies), 3))
        if way != "turned down":
            input_dollars = read * self.PRICE[0] * (1.25 if way == "cached" else 1)
            self.bills.append((input_dollars + written * self.PRICE[1]) / 1e6)
        return replies[way]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("keeps_limit", [True, False])
@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 30))]
)
def test_the_true_bill_stays_within_the_budget(small, server, run, seed, keeps_limit):
    server.script = biller = Biller(small, seed, keeps_limit=keeps_limit)
    draw = random.Random(seed)
    budget, concurrency = draw.uniform(4, 12), draw.choice([1, 2, 4])
    options = {
        "price": Biller.PRICE,
        "max_tokens": Biller.LIMIT,
        "budget": budget,
        "concurrency": concurrency,
    }
    for limit in (3, None, None):  # a pilot, the run, and the same command once more
        carry_out(small, run, run_options(model="m", base_url=server.url, limit=limit, **options), Listener())
    one_round = 0 if keeps_limit else concurrency * max(biller.bills)
    assert budget / 3 < sum(biller.bills) <= budget + one_round
    assert dollars_spent(StoredRun(run)) >= sum(biller.bills) - 1e-9


@pytest.mark.filterwarnings("ignore")
def test_a_server_that_passed_its_limit_is_expected_to_again(ask, server):
    server.script = lambda *_: completion("?", usage={"prompt_tokens": 300, "completion_tokens": 3000})
    ask("--price", "0,1000", "--max-tokens", 100, "--budget", 10, "--concurrency", 1)
    assert len(server.asked) == 3


@pytest.mark.filterwarnings("ignore")
def test_runs_in_several_threads_share_one_budget(small, server, tmp_path):
    server.script = lambda *_: completion("?", usage=USAGE)  # $0.75 each, and $3 is set aside
    options = run_options(model="m", base_url=server.url, price=(0, 1000), max_tokens=3000)
    shared = Allowance(10, spent=1)
    with ThreadPoolExecutor(3) as threads:
        results = list(
            threads.map(lambda n: carry_out(small, tmp_path / n, options, Listener(), shared), "abc")
        )
    assert (len(server.asked), shared.spent) == (9, 7.75)
    assert all("budget of $10.00" in result.paused for result in results)


def test_a_dry_run_gives_its_price_as_data(small, server, run):
    given = {"model": "m", "base_url": server.url, "dry_run": True, "price": (0, 1000)}
    ahead = run_suite(small.folder, run, max_tokens=500, **given).estimate
    assert (ahead.requests, ahead.least, ahead.most) == (TASKS, 0, TASKS / 2)
    assert run_suite(small.folder, run, **given).estimate.most is None


def test_a_summary_of_revision_2_verifies_by_its_own_reading_of_usage(ask, server, run):
    server.script = lambda *_: completion("?", usage={"prompt_tokens": 250, "output_tokens": 750, "cost": 0})
    ask("--limit", 2, "--price", "100,1300")
    then = summary(run) | {"revision": 2, "completion_tokens": 0, "dollars": 0, "dollars_source": "server"}
    (run / "summary.json").write_text(json.dumps(then))
    assert "all agree" in verify_run(run)
    (run / "summary.json").write_text(json.dumps(then | {"prompt_tokens": 1}))
    with pytest.raises(CheckFailed, match="prompt_tokens"):
        verify_run(run)


def test_a_request_that_timed_out_is_spent_and_stays_spent(ask, server, run):
    release = threading.Event()
    server.script = lambda *_: release.wait() and DROP
    command = ("--token-budget", 20_000, "--max-tokens", 8000, "--timeout", 1, "--family", "T2")
    first, second = ask(*command), ask(*command)
    release.set()
    assert (first.returncode, len(server.asked)) == (1, 2)
    assert "stopped at the budget" in second.stderr
    assert [line["timeout_seconds"] for line in lines(run / "errors.jsonl")] == [1, 1]


@pytest.mark.parametrize(
    ("fault", "lost"), [(error(429, "wait"), 0), (error(504, "slow"), TASKS), (DROP, TASKS)]
)
def test_only_a_try_that_the_server_turned_down_is_free(ask, server, run, fault, lost):
    server.script = lambda task_id, tries: fault if tries == 1 else completion("", usage=USAGE)
    ask("--price", "0,1000", "--max-tokens", 1000)
    totals = summary(run)
    assert (totals["dollars"], totals["unanswered_tries"]) == (0.75 * TASKS, lost)
    assert totals.get("unanswered_dollars", 0) == lost


@pytest.mark.parametrize("budget", [1500, 4000, 7000])
def test_a_budget_holds_when_the_server_counts_three_times_as_many_tokens(ask, server, small, budget):
    tokens = {task.task_id: 3 * task.prompt_tokens for task in small.index()}
    server.script = lambda task_id, _: completion(
        "", usage={"prompt_tokens": tokens[task_id], "completion_tokens": 9}
    )
    ask("--token-budget", budget, "--max-tokens", 9, "--concurrency", 16)
    assert budget - 2000 < sum(tokens[task_id] + 9 for task_id in server.asked) <= budget


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--budget", "5"], "needs --price"),
        (["--budget", "nan", "--price", "1,2"], "--budget: "),
        *((["--price", text], "as in 1.25,10") for text in ("3", "1,5,2,5", "-1,2", "nan,1")),
    ],
)
def test_a_price_or_a_budget_that_means_nothing_is_refused(ask, server, run, more, cause):
    result = ask(*more)
    assert (result.returncode, cause in result.stderr, run.exists()) == (2, True, False)
