"""Which failed requests are tried again, and when."""

import random
import time

from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.store.run_records import Failure, Slot

_WORTH_RETRYING = ("transient", "unreachable")
_FIRST_BACKOFF_SECONDS, _MAX_BACKOFF_SECONDS = 0.5, 60
_MOST_DOUBLINGS = 16


class Retries:
    def __init__(self, most: int) -> None:
        self._most = most
        # Each request, and the moment from which it may be sent.
        self._waiting: dict[Slot, tuple[Request, float]] = {}
        self._quiet_until = 0.0

    def add(self, request: Request, failure: Failure) -> bool:
        """Whether it will be tried again."""
        if failure.kind not in _WORTH_RETRYING:
            return False
        now, tries = time.monotonic(), len(request.failures)
        if failure.retry_after_seconds is None:
            backoff = min(_FIRST_BACKOFF_SECONDS * 2 ** min(tries, _MOST_DOUBLINGS), _MAX_BACKOFF_SECONDS)
            moment = now + backoff * random.uniform(0.75, 1)
        else:
            moment = now + failure.retry_after_seconds
            self._quiet_until = max(self._quiet_until, moment)  # the limit is the account's
        if tries >= self._most:
            return False
        self._waiting[request.slot] = request._replace(failures=(*request.failures, failure)), moment
        return True

    def waiting(self) -> list[Request]:
        return [request for request, _ in self._waiting.values()]

    def due(self) -> Request | None:
        now = time.monotonic()
        return next((request for request, moment in self._waiting.values() if moment <= now), None)

    def take(self, request: Request) -> None:
        del self._waiting[request.slot]

    def seconds_to_next(self) -> float | None:
        """None if no request is waiting."""
        if not self._waiting:
            return None
        return max(min(moment for _, moment in self._waiting.values()) - time.monotonic(), 0)

    def seconds_of_quiet(self) -> float:
        """For how long the server has asked to be sent nothing."""
        return max(self._quiet_until - time.monotonic(), 0)
