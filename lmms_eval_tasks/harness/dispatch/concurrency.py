"""How many requests an API backend may have under way, by its own arguments."""

from typing import Any

from lmms_eval.models.model_utils.concurrency_control import decide_next_concurrency, is_rate_limit_error
from loguru import logger as harness_log

MIN_SAMPLE = 4  # As in the backends' own loops.


class Concurrency:
    """A call with one request cannot adapt, so `adaptive_concurrency=True` is honoured here, by the harness's rule."""

    def __init__(self, lm: Any) -> None:
        self._config = lm.adaptive_config if lm.adaptive_concurrency else None
        self.now = max(1, lm.num_cpus if hasattr(lm, "num_cpus") else lm.num_concurrent)
        if self._config or not hasattr(lm, "num_cpus"):  # Only async_openai may go past the limit.
            self.now = min(self.now, lm.adaptive_config.max_concurrency)
        self.most = self._config.max_concurrency if self._config else self.now
        self._latencies: list[float] = []
        self._failures = self._rate_limits = 0
        # A request that is refused for its rate, and then succeeds, shows only in the backend's log.
        self._sink = harness_log.add(self._read_log, level="INFO", filter="lmms_eval.models") if self._config else None

    def observe(self, failed: bool, seconds: float) -> None:
        self._latencies.append(seconds)
        self._failures += failed
        if not self._config or len(self._latencies) < max(MIN_SAMPLE, self.now):
            return
        self.now = decide_next_concurrency(
            current_concurrency=self.now,
            total_requests=len(self._latencies),
            failed_requests=self._failures,
            rate_limited_requests=self._rate_limits,
            latencies=self._latencies,
            config=self._config,
        ).next_concurrency
        self._latencies, self._failures, self._rate_limits = [], 0, 0

    def close(self) -> None:
        if self._sink is not None:
            harness_log.remove(self._sink)

    def _read_log(self, line: Any) -> None:
        message = line.record["message"]
        self._rate_limits += message.startswith("Attempt") and is_rate_limit_error(message)
