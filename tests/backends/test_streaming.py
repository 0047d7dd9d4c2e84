"""The order in which an API is asked, and what is kept when things go wrong."""

import signal
import threading
from itertools import accumulate, count
from types import SimpleNamespace

import pytest

from lmms_eval_tasks.harness.dispatch import agenda
from lmms_eval_tasks.harness.dispatch.concurrency import Concurrency

from .asking import EIGHT_QUESTIONS, Down, all_match, api, journalled, other_task, run

WORKERS = {"openai": "num_concurrent", "async_openai": "num_cpus"}
DEADLINE = 60  # Only a test that fails waits this long.


def most_under_way(log):
    return max(accumulate(1 if event == "asked" else -1 for event, _ in log))


@pytest.mark.parametrize("backend", WORKERS)
def test_a_clips_other_questions_follow_closely_on_its_first_reply(clips, backend):
    clips(9)
    with api() as (arguments, log):
        assert all_match(run(backend, f"{arguments},{WORKERS[backend]}=3", EIGHT_QUESTIONS))
    assert len(log) == 2 * 9 * 8 and most_under_way(log) <= 3
    for clip in range(9):
        assert [event for event, about in log if about == clip][:2] == ["asked", "answered"]
    asked = [clip for event, clip in log if event == "asked"]
    for position in range(len(asked)):  # Clips that the server must keep: twice the workers at most.
        assert len(set(asked[:position]) & set(asked[position:])) <= 6


def test_a_slow_reply_holds_up_no_other_clip(clips, tmp_path):
    clips(12)
    answered, rest_are_done = count(1), threading.Event()

    def model(clip):
        if clip == 0 and not rest_are_done.wait(DEADLINE):
            return "held up"
        if next(answered) == 22:
            rest_are_done.set()
        return f"clip {clip}"

    with api(model) as (arguments, _):
        assert all_match(run("openai", f"{arguments},num_concurrent=2", output=tmp_path))


def test_ctrl_c_keeps_every_reply_and_resuming_asks_only_for_the_rest(clips, tmp_path, monkeypatch):
    clips(30)
    asked = count(1)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.

    def model(clip):
        if next(asked) == 9:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return f"clip {clip}"

    with api(model) as (arguments, log):
        with pytest.raises(KeyboardInterrupt):
            run("openai", f"{arguments},num_concurrent=3", output=tmp_path)
        assert 9 <= journalled(tmp_path) == len(log) / 2 < 60
        monkeypatch.setenv("CAMERAMOTION_RESUME", str(tmp_path))
        assert all_match(run("openai", arguments))
    assert len(log) == 2 * 60


@pytest.mark.parametrize("backend", WORKERS)
def test_a_reply_without_content_loses_no_other(clips, tmp_path, backend):
    clips(3)
    with api(lambda clip: None if clip == 1 else "A") as (arguments, _):
        replies = run(backend, arguments, output=tmp_path)
    assert replies["cameramotion_vqa"] == [(0, "A"), (1, ""), (2, "A")] and journalled(tmp_path) == 6


def test_a_run_stops_when_every_request_fails(clips):
    def model(clip):
        raise Down("wrong key")

    clips(40)
    with api(model) as (arguments, log), pytest.raises(SystemExit, match=r"every request is failing.*wrong key"):
        run("openai", f"{arguments},max_retries=1,num_concurrent=4")
    assert len(log) < 40


@pytest.mark.parametrize(("refused", "stops"), [({1, 3, 5}, False), ({3, 4, 5, 6}, True)])
def test_an_outage_stops_a_run_but_clips_that_are_refused_do_not(clips, tmp_path, monkeypatch, refused, stops):
    def model(clip):
        if clip in refused:
            raise Down
        return "A"

    clips(7)
    monkeypatch.setattr(agenda, "PATIENCE_SECONDS", 0)
    with api(model) as (arguments, _):
        arguments += ",max_retries=1,num_concurrent=1"
        if stops:
            with pytest.raises(SystemExit, match="CAMERAMOTION_RESUME"):
                run("openai", arguments, output=tmp_path)
        else:
            run("openai", arguments, output=tmp_path)
    assert journalled(tmp_path) == (2 * 3 + 3 if stops else 2 * 7)


def test_adaptive_concurrency_backs_off_from_a_rate_limit_that_retries_hide(clips, monkeypatch):
    clips(10)
    asked, limits, observe = count(1), [], Concurrency.observe
    monkeypatch.setattr(Concurrency, "observe", lambda self, *reply: observe(self, *reply) or limits.append(self.now))

    def model(clip):
        if next(asked) <= 4:
            raise Down("rate limit")
        return f"clip {clip}"

    adaptive = "adaptive_concurrency=True,adaptive_decrease_factor=0.1,adaptive_target_latency_s=100"
    with api(model) as (arguments, _):
        assert all_match(run("openai", f"{arguments},num_concurrent=8,max_retries=9,{adaptive}"))
    assert (limits[0], min(limits)) == (8, 1) and limits[-1] > 1


def test_another_task_gets_one_call_of_the_untouched_backend(clips, tmp_path, monkeypatch):
    from lmms_eval.models.chat.async_openai import AsyncOpenAIChat

    clips(2)
    stock, seen = AsyncOpenAIChat.maybe_forward_with_tool, []

    def forward(lm, request, index):
        if request.task_name == "sums":
            seen.append((index, request.doc_id, lm.rank, lm.client.default_headers.get("Connection")))
        return stock(lm, request, index)

    monkeypatch.setattr(AsyncOpenAIChat, "maybe_forward_with_tool", forward)
    with api() as (arguments, _):
        tasks = ["cameramotion_vqa", "sums", "cameramotion_cls"]
        replies = run("async_openai", arguments, tasks, include=[other_task(tmp_path / "sums")])
    assert sorted(seen) == [(number, number, 0, None) for number in range(5)]
    assert len(replies.pop("sums")) == 5 and all_match(replies)


def test_after_a_slow_reply_the_last_clips_are_begun_early():
    requests = [SimpleNamespace(task_name=task, clip=clip) for task in ("first", "second") for clip in range(30)]
    order = agenda.Agenda(requests, lambda request: request.clip)
    [slow], asked = order.take(1), []
    while order:
        [request] = order.take(1)
        order.finish(request, failed=False)
        asked.append(request.task_name)
        if len(asked) == 2 * 10:
            order.finish(slow, failed=False)
    assert asked[:20] == ["first", "second"] * 10
    assert asked[-21:] == ["first"] * 10 + ["second"] * 11
