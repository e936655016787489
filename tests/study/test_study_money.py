"""A study's budget and its printed cost, against servers that keep their own bill."""

import json
import math
import random
import re
import subprocess
import sys
import threading
from collections import Counter

import pytest
from harness.loopback import DROP, completion, error, serving
from study.files import model, table

from benchfck.tasks.suite.frozen_suite import FrozenSuite

pytestmark = pytest.mark.slow

# At this price a reply of 100 tokens costs $0.10, and so does a try that is lost.
PRICED = "price = [0, 1000]\nmax_tokens = 100\n"
HALF_A_CENT = 0.005 + 1e-9


def billing(server, written=100):
    usage = {"prompt_tokens": 200, "completion_tokens": written}
    server.script = lambda task_id, tries: completion(server.answers[task_id], usage=usage)
    return server


def asked(*servers):
    return Counter(body["model"] for server in servers for body in server.bodies)


def test_one_budget_bounds_all_cells_over_all_starts(call, study, servers):
    models = PRICED + model("a", billing(servers[0], 50)) + model("b", billing(servers[1], 50))
    for budget in (0.5, 0.5, 0.9):
        assert "Stopped by a budget" in call(*study(f"budget = {budget}\n{models}")).stdout
        assert budget - 0.1 <= asked(*servers).total() * 0.05 + 1e-9 <= budget + 2e-9


@pytest.mark.parametrize("first_price", ["", "price = [0, 10]\n"])
def test_earlier_replies_cost_what_the_file_says_now(call, study, servers, first_price):
    server = billing(servers[0])
    call(
        *study(f"{first_price}max_tokens = 100\n{model('a', server)}[vary]\ntemperature = [0, 1]", requests=4)
    )
    # One cell is taken out, and its model's price reaches it all the same.
    command = study(
        f"budget = 1.25\n{PRICED}{model('b', server)}{model('a', server)}[vary]\ntemperature = [0]"
    )
    assert "of which $0.80 is spent" in call(*command, "--dry-run").stdout
    assert "Cost: $1.20 ($0.80 for 8 replies; $0.40 for 1 cell left out" in call(*command).stdout
    assert len(server.asked) == 12
    assert (
        "of which $1.20 is spent"
        in call(*study(f"budget = 2\n{PRICED}{model('b', server)}"), "--dry-run").stdout
    )


def test_the_cost_counts_lost_tries_and_cells_that_were_taken_out(call, study, servers):
    flaky, sound = servers[0], billing(servers[1])
    usage = {"prompt_tokens": 200, "completion_tokens": 100}
    flaky.script = lambda _, tries: error(504, "slow") if tries == 1 else completion("?", usage=usage)
    call(*study(PRICED + model("gone", sound), requests=3))
    printed = call(*study(PRICED + model("a", flaky), requests=2)).stdout
    assert asked(*servers).total() == 7
    parts = (
        "$0.20 for 2 replies; $0.20 set aside for 2 tries that brought no reply; $0.30 for 1 cell left out"
    )
    assert f"Cost: up to $0.70 ({parts}" in printed


def test_a_cell_without_a_price_is_not_taken_to_be_free(call, study, servers):
    server = billing(servers[0])
    printed = call(*study(model("a", server, PRICED) + model("b", server), requests=2)).stdout
    assert "Cost: $0.20, without 1 cell of unknown price" in printed


def test_a_cell_is_bought_once_whatever_it_is_called(call, study, servers, tmp_path):
    server, out = servers[0], tmp_path / "out"
    vary = "[vary]\ntemperature = [{0}]\nparam.top_p = [{0}]"
    call(*study(model("a", server, 'label = "x"') + model("b", server, 'label = "y"') + vary.format(1), 3))
    folders = sorted((out / "runs").iterdir())
    swapped = model("a", server, 'label = "y"\nstep = 1') + model("b", server, 'label = "x"')
    assert call(*study(swapped + vary.format(1.0), 3)).returncode == 0
    assert (asked(server), sorted((out / "runs").iterdir())) == ({"a": 3, "b": 3}, folders)
    assert [(row["label"], row["model"]) for row in table(out)] == [("y", "a"), ("x", "b")]
    # A new model takes a name whose folder is in use, and the renamed cell is asked for more.
    assert (
        call(*study(model("c", server, 'label = "y"') + model("b", server) + vary.format(1), 4)).returncode
        == 0
    )
    assert asked(server) == {"a": 3, "b": 4, "c": 4}
    assert call("verify", out).returncode == 0


def test_a_model_that_is_listed_twice_is_asked_twice(call, study, servers):
    for _ in range(2):
        call(*study(model("a", servers[0]) + model("a", servers[0], 'label = "again"'), requests=2))
    assert asked(*servers) == {"a": 4}


def test_a_short_budget_gives_every_cell_a_horizon(call, study, servers, ladder, tmp_path):
    first, second = servers
    keys = FrozenSuite(ladder).keys()
    work = {key.task_id: key.work_at[-1] for key in keys if key.work_at}
    usage = {"prompt_tokens": 200, "completion_tokens": 50}
    first.script = second.script = lambda task_id, _: completion(
        first.answers[task_id] if work[task_id] < 24 else '{"output": [1]}', usage=usage
    )
    models = (
        model("a", first) + model("b", first) + model("dear", first, "price = [0, 4000]") + model("c", second)
    )
    done = call(*study(f"budget = 7\n{PRICED}{models}", requests=32))
    counts = asked(*servers)
    assert 6.9 <= 0.05 * (counts.total() + 3 * counts["dear"]) <= 7
    assert max(counts.values()) <= math.ceil(1.25 * min(counts.values()))
    assert len(counts) == 4
    assert [row["status"] for row in table(tmp_path / "out")] == ["within_range"] * 4
    assert "--limit" not in done.stderr
    assert call("verify", tmp_path / "out").returncode == 0


def test_taking_turns_stops_for_a_fault_and_not_for_one_lost_request(call, study, servers):
    denied, flaky = servers
    denied.script = lambda *_: error(401, "who are you")
    flaky.script = lambda *_: error(400, "no") if len(flaky.asked) == 1 else None
    done = call(*study(f"budget = 1.55\nconcurrency = 1\n{PRICED}{model('a', denied)}{model('b', flaky)}", 8))
    assert asked(*servers) == {"a": 1, "b": 9}
    assert "1 of 2 cells failed" in done.stderr
    assert done.stderr.count("b: in the reply to") == 1


def test_a_cell_whose_requests_all_fail_gives_up_its_turns(call, study, servers):
    servers[0].script = lambda *_: error(400, "no")
    call(*study(f"budget = 2\n{PRICED}{model('a', servers[0])}{model('b', billing(servers[1], 1))}", 32))
    assert 10 <= asked(*servers)["a"] < 20


def test_a_limit_in_the_file_holds_over_the_turns(call, study, servers):
    server = billing(servers[0], 10)
    call(*study(f"budget = 0.5\nlimit = 7\n{PRICED}{model('a', server)}{model('b', server)}"))
    assert asked(server) == {"a": 7, "b": 7}


class Vendor:
    """Bills every try at its model's true price. It drops some, and can hold one for a kill."""

    PRICES = (("a", 500), ("b", 1000), ("c", 3000), ("d", 1000))

    def __init__(self, server, seed):
        self.server, self.seed, self.bill = server, seed, 0.0
        self.answered = Counter()
        self.kill_at, self.holding, self.killed = None, threading.Event(), threading.Event()
        server.reply = self.reply

    def reply(self, body, headers):
        task_id = self.server.ids[body["messages"][-1]["content"]]
        request = body["model"], body["temperature"], task_id
        with self.server.lock:
            self.server.asked.append(request)
            draw = random.Random(f"{self.seed} {request} {self.server.asked.count(request)}")
            is_dropped, is_last = draw.random() < 0.08, len(self.server.asked) == self.kill_at
            written = draw.randint(20, 100)
            self.bill += written * dict(self.PRICES)[body["model"]] / 1e6
            self.answered[request] += not (is_dropped or is_last or self.holding.is_set())
        if is_last:
            self.holding.set()
            self.killed.wait(60)
        usage = {"prompt_tokens": 200, "completion_tokens": written}
        return DROP if is_dropped else completion(self.server.answers[task_id], usage=usage)


def edited(file, draw):
    """One edit that a user might make. Labels are drawn from few, so they are swapped and used again."""
    name, prices = draw.choice("abcd"), dict(Vendor.PRICES)
    free = [label for label in "abcdxy" if label not in {each["label"] for each in file["models"].values()}]
    match draw.choice(["model", "model", "label", "price", "values", "requests"]):
        case "model" if name not in file["models"]:
            file["models"][name] = {"label": draw.choice(free), "price": prices[name]}
        case "model" if len(file["models"]) > 1:
            file["models"].pop(name)
        case "label":
            file["models"][draw.choice(sorted(file["models"]))]["label"] = draw.choice(free)
        case "price":
            file["cheap"] = draw.choice(sorted(file["models"]))
        case "values":
            file["temperatures"] = draw.choice([[0], [0.0], [0, 1], [1.0, 0.0]])
        case _:
            file["requests"] += 3


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.optin) for n in range(2, 10))])
def test_a_study_that_is_edited_and_killed_at_random_agrees_with_the_bill(
    call, study, ladder, tmp_path, seed
):
    draw, out = random.Random(seed), tmp_path / "out"
    file = {"models": {"a": {"label": "a", "price": 500}}, "temperatures": [0], "requests": 5}
    with serving(FrozenSuite(ladder)) as server:
        vendor, kills = Vendor(server, seed), 0

        def command(budget, cheap=None):
            models = "".join(
                model(
                    name, server, f'label = "{m["label"]}"\nprice = [0, {1 if name == cheap else m["price"]}]'
                )
                for name, m in file["models"].items()
            )
            top = f"budget = {budget}\nmax_tokens = 100\nconcurrency = 2\n"
            return study(
                f"{top}{models}[vary]\ntemperature = {json.dumps(file['temperatures'])}", file["requests"]
            )

        for is_killed in draw.sample([True] * 2 + [False] * 4, 6):
            for _ in range(2):
                edited(file, draw)
            budget = round(vendor.bill + draw.uniform(-0.1, 1.5), 2) + 0.2
            if cheap := file.pop("cheap", None):  # no client can keep a budget while a price is wrong
                call(*command(budget, cheap))
            before = vendor.bill
            if is_killed:  # there must be something to ask, and money for it
                file["requests"], budget = file["requests"] + 3, round(vendor.bill + 2.5, 2)
                vendor.kill_at = len(server.asked) + draw.randint(1, 3)
                kills += killed(vendor, command(budget))
            done = call(*command(budget))
            assert vendor.bill <= max(before, budget) + 1e-9
            if not done.stdout:
                assert "holds a different run" in done.stderr
                continue
            bound, printed = re.search(r"Cost: (up to )?\$([\d.]+)", done.stdout).groups()
            spent = re.search(r"of which \$([\d.]+)", call(*command(budget), "--dry-run").stdout)[1]
            assert printed == spent
            # A try whose reply never came is printed at its most, $0.30, and may have cost less or nothing.
            lost = len(server.asked) - vendor.answered.total() + 2 * kills
            assert -HALF_A_CENT <= float(printed) - vendor.bill <= HALF_A_CENT + (0.3 * lost if bound else 0)
            assert call("verify", out).returncode == 0
        assert kills
        # Only a reply that was on its way at a kill is ever bought twice.
        assert sum(count - 1 for count in vendor.answered.values() if count) <= kills


def killed(vendor, command):
    with subprocess.Popen(
        [sys.executable, "-m", "benchfck", *map(str, command)], stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and not vendor.holding.wait(0.05):
            pass
        process.kill()
    was_killed, vendor.kill_at = vendor.holding.is_set(), None
    vendor.killed.set()
    vendor.holding, vendor.killed = threading.Event(), threading.Event()
    return was_killed
