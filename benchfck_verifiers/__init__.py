"""benchfck's task stream as a `verifiers` task set, with the id `benchfck-verifiers`.

verifiers finds a task set only as a top-level package, and takes its defaults from the classes in `__all__`.
"""

from collections.abc import Iterator
from pathlib import Path

import verifiers.v1 as vf
from verifiers.v1.harnesses.null import NullHarness

import benchfck

__all__ = ["BenchfckEnv", "BenchfckTaskset", "NoTools"]


class BenchfckData(vf.TaskData):
    key: str
    family: str
    encoding: str
    tier: int
    work: int | None = None
    size: int | None = None
    memory: int | None = None
    depth: int | None = None
    forks: int | None = None
    constructor: str = ""
    kind: str = ""


class RewardConfig(vf.TaskConfig):
    partial: bool = False
    """Pay for the share of a wrong answer that is right."""
    thinking: bool = False
    """The chat template opens the reasoning, so a reply must close it."""


class BenchfckTask(vf.Task[BenchfckData, vf.State, RewardConfig]):
    @vf.reward
    async def correct(self, trace: vf.Trace) -> float:
        return benchfck.reward(
            completions=[[message.model_dump() for message in trace.assistant_messages]],
            key=[self.data.key],
            # In a reply that was cut off, whatever looks like an answer may be a draft.
            parser="strict_exact" if trace.is_truncated else "permissive_extract",
            partial=self.config.partial,
            thinking=self.config.thinking,
        )[0]


class StreamConfig(vf.TasksetConfig):
    """The arguments of `benchfck.TaskStream`."""

    spec: str = "ladder"
    seed: int | str = 0
    difficulty: int | list[int] | dict[int, float] = 1
    families: list[str] | None = None
    encodings: list[str] | None = None
    avoid: list[Path] = []
    task: RewardConfig = RewardConfig()


class BenchfckTaskset(vf.Taskset[BenchfckTask, StreamConfig]):
    INFINITE = True

    def load(self) -> Iterator[BenchfckTask]:
        settings = self.config.model_dump(include={"seed", "difficulty", "families", "encodings", "avoid"})
        for task in benchfck.TaskStream(self.config.spec, **settings):
            row = task.row(chat=len(task.messages) > 1)
            columns = {name: value for name, value in row.items() if name in BenchfckData.model_fields}
            yield BenchfckTask(BenchfckData(id=task.task_id, **columns), self.config.task)


class NoTools(NullHarness):
    """Takes the place of the default harness, whose shell would let the model just run the program."""


class LocalConfig(vf.SingleAgentEnvConfig):
    # The model runs no code, so it needs no remote sandbox.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class BenchfckEnv(vf.Env[LocalConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)
