"""Prices and budgets: what may have been billed is counted, and a budget is not passed."""

import threading

import pytest
from harness.loopback import DROP, completion, error
from harness.small import TASKS, lines, summary

from benchfck.run.scoring.verify import verify_run

USAGE = {"prompt_tokens": 250, "completion_tokens": 750}


def test_a_dry_run_gives_dollars(ask, small):
    prompts = sum(task.prompt_tokens for task in small.index()) / 1000
    said = ask("--dry-run", "--price", "$1000, 2000", "--max-tokens", 100).stdout
    assert f"at most ${prompts + 4:.2f} (${prompts:.2f} for the prompts, and up to $4.00 for output)" in said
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
    assert summary(run)["dollars"] == TASKS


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
