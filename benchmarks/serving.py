"""Time the plugin's order of requests beside the stock harness's, in turns, on any OpenAI-compatible server.

    python -m benchmarks.serving http://127.0.0.1:8000/v1 MODEL --clips 400

Use several times as many clips as the server's cache holds, as the release's 1,228 are. A cache that holds them all
serves either order equally well. The key is read from OPENAI_API_KEY.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from lmms_eval import evaluator
from lmms_eval.tasks import TaskManager
from loguru import logger
from openai.resources.chat.completions import Completions

from lmms_eval_tasks.data.frames import decode
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.harness import dispatch
from lmms_eval_tasks.harness.registration import FOLDERS

BOTH = ["cameramotion_vqa", "cameramotion_cls"]
QUESTIONS = {2: BOTH, 8: [*BOTH, "cameramotion_vqa_circular", "cameramotion_vqa_guided", "cameramotion_cls_guided"]}
MARK = (0, 0, 16, 16)  # A corner of each frame.


def stock_order(lm: Any, generate: Callable[..., Any], requests: list[Any], *_: Any, **__: Any) -> Any:
    """What the harness does without the plugin's dispatch: one call with every request."""
    return generate(requests)


@dataclass
class Order:
    """The totals of all turns of one way of asking."""

    ask: Callable[..., Any]
    seconds: float = 0
    requests: int = 0
    usages: list[Any] = field(default_factory=list)  # One for each request that was answered.

    def run(self, tasks: list[str], model_args: str, budget: int) -> None:
        """Only the asking is timed. Loading the tasks and scoring take the same time in either order."""
        create = Completions.create

        def counted(*arguments: Any, **options: Any) -> Any:
            response = create(*arguments, **options)
            self.usages.append(response.usage)
            return response

        def timed(lm: Any, generate: Any, requests: list[Any], *more: Any, **options: Any) -> Any:
            start = time.perf_counter()
            replies = self.ask(lm, generate, requests, *more, **options)
            self.seconds += time.perf_counter() - start
            self.requests += len(requests)
            return replies

        with patch.object(dispatch, "ask", timed), patch.object(Completions, "create", counted):
            evaluator.simple_evaluate(
                model="openai",
                model_args=model_args,
                tasks=tasks,
                gen_kwargs=f"max_new_tokens={budget}",
                task_manager=TaskManager("ERROR", list(map(str, FOLDERS)), False, "openai"),
                bootstrap_iters=0,
            )
        if len(self.usages) < self.requests:
            raise SystemExit(f"{self.requests - len(self.usages)} requests failed, so the times mean nothing")

    @property
    def processed(self) -> int | None:
        """How many requests had their frames processed: less than half of the prompt came from the cache."""
        details = [getattr(usage, "prompt_tokens_details", None) for usage in self.usages]
        if not any(details):
            return None
        cached = (getattr(detail, "cached_tokens", 0) or 0 for detail in details)
        return sum(tokens < usage.prompt_tokens / 2 for tokens, usage in zip(cached, self.usages, strict=True))

    def __str__(self) -> str:
        processed = "not reported" if self.processed is None else f"{self.processed} times"
        rate = self.requests / self.seconds
        return f"{self.requests} requests in {self.seconds:.1f} s ({rate:.3g} a second), frames processed {processed}"


def unseen_clips(folder: Path, count: int) -> Path:
    """The demo's clips, each marked with a random colour, so that the server has seen none of them."""
    rows = []
    for number, clip in enumerate(islice(cycle(load_clips("demo").clips), count)):
        (folder / str(number)).mkdir()
        colour = tuple(random.SystemRandom().randbytes(3))  # The harness seeds `random` anew in every turn.
        for index, picture in enumerate(clip.pictures):
            frame = decode(picture.read())
            frame.paste(colour, MARK)
            frame.save(folder / str(number) / f"{index}.jpg", quality=95)
        rows.append({"id": f"clip-{number}", "video": str(number), "labels": list(clip.labels)})
    manifest = folder / "clips.jsonl"
    manifest.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return manifest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("address", help="the server's base URL")
    parser.add_argument("model")
    parser.add_argument("--clips", type=int, default=400, help="in each turn")
    parser.add_argument("--questions", type=int, nargs="+", choices=QUESTIONS, default=[2, 8], help="about each clip")
    parser.add_argument("--turns", type=int, default=2, help="of each order")
    parser.add_argument("--workers", type=int, default=32, help="the backend's num_concurrent")
    parser.add_argument("--budget", type=int, default=4096, help="max_new_tokens")
    args = parser.parse_args()
    os.environ.setdefault("OPENAI_API_KEY", "none")
    logger.disable("lmms_eval")
    model_args = f"model_version={args.model},base_url={args.address},num_concurrent={args.workers}"

    for questions in args.questions:
        stock, ours = Order(stock_order), Order(dispatch.ask)
        for turn in range(args.turns):
            for order in (stock, ours) if turn % 2 else (ours, stock):
                with tempfile.TemporaryDirectory() as folder:
                    os.environ["CAMERAMOTION_DATA"] = str(unseen_clips(Path(folder), args.clips))
                    order.run(QUESTIONS[questions], model_args, args.budget)
        print(f"{questions} questions about each of {args.clips} clips, {args.turns} turns")
        print(f"  stock order:  {stock}\n  clip by clip: {ours}")
        print(f"  {stock.seconds / ours.seconds:.2f} times as fast", flush=True)


if __name__ == "__main__":
    main()
