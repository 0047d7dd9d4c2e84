"""Backends that answer in batches, in step with other ranks, or only once."""

import multiprocessing
import os
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlparse

import pytest
from accelerate import Accelerator
from lmms_eval.api.model import lmms
from lmms_eval.utils import simple_parse_args_string
from torch import distributed

from lmms_eval_tasks.harness.dispatch import agenda

from .asking import BOTH, EIGHT_QUESTIONS, Down, all_match, api, run, stub_vllm
from .rig import stub_sglang_launcher

ENGINE = "disable_log_stats=True"
DEADLINE = timedelta(seconds=60)  # Only a rank that hangs waits this long.


def test_an_engine_gets_full_batches_with_new_clips_apart_from_their_other_questions(clips, monkeypatch):
    clips(6)
    batches = stub_vllm(monkeypatch)
    assert all_match(run("vllm", ENGINE, EIGHT_QUESTIONS, batch_size=3))
    assert {len(batch) for batch in batches} == {3}
    assert batches[0] == [0, 1, 2] and batches[8] == [3, 4, 5]
    assert {clip for batch in batches[:8] for clip in batch} == {0, 1, 2}


def test_srt_api_is_asked_everything_before_it_stops_its_server(clips, tmp_path, monkeypatch):
    clips(10)
    with api() as (arguments, log):
        stub_sglang_launcher(monkeypatch, on_stop=lambda: log.append("stopped"))
        arguments = f"port={urlparse(address_in(arguments)).port},modality=image,num_processes=2"
        assert all_match(run("srt_api", arguments, output=tmp_path))
        assert log.index("stopped") == len(log) - 1 == 2 * 20
        monkeypatch.setenv("CAMERAMOTION_RESUME", str(tmp_path))
        assert all_match(run("srt_api", arguments))
    assert log[2 * 20 :] == ["stopped", "stopped"]


def test_a_run_stops_when_a_backend_turns_every_failure_into_an_empty_reply(clips, monkeypatch):
    def model(clip):
        raise Down

    clips(6)
    monkeypatch.setattr(agenda, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr("lmms_eval.models.simple.gpt4v.NUM_SECONDS_TO_SLEEP", 0)
    with api(model) as (arguments, log), pytest.raises(SystemExit, match="every request is failing"):
        monkeypatch.setenv("OPENAI_BASE_URL", address_in(arguments))
        run("gpt4v", "modality=image")
    assert len(log) == 3 * 5  # Three clips, with the backend's five attempts at each.


def address_in(arguments):
    return simple_parse_args_string(arguments)["base_url"]


class OwnBackend(lmms):
    loglikelihood = generate_until_multi_round = None

    def __init__(self, extra_replies=0):
        super().__init__()
        self.calls, self.extra_replies = [], extra_replies

    def generate_until(self, requests):
        self.calls.append([(request.task_name, request.doc_id) for request in requests])
        return ["A"] * (len(requests) + self.extra_replies)


def test_a_backend_that_we_have_not_read_gets_the_harnesss_one_call(clips):
    clips(3)
    run(backend := OwnBackend())
    [call] = backend.calls
    assert [doc for _, doc in call] == [0, 1, 2, 0, 1, 2]
    with pytest.raises(SystemExit, match="7 replies to 6 requests"):
        run(OwnBackend(extra_replies=1))


def on_two_ranks(work, folder):
    """What `work(rank)` returns in each of two processes. They are forked, as importing the harness takes 10 s."""
    Accelerator()  # From now on it reports one process, which lets the backends load without GPUs.
    context = multiprocessing.get_context("fork")
    results = context.Queue()

    def main(rank):
        os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2")
        distributed.init_process_group("gloo", f"file://{folder}/ranks", DEADLINE, world_size=2, rank=rank)
        try:
            results.put((rank, work(rank)))
        except BaseException as error:
            results.put((rank, repr(error)))

    for rank in range(2):
        context.Process(target=main, args=(rank,), daemon=True).start()
    by_rank = dict(results.get(timeout=3 * DEADLINE.total_seconds()) for _ in range(2))
    assert not [error for error in by_rank.values() if isinstance(error, str)]
    return by_rank[0], by_rank[1]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_tensor_parallel_ranks_stay_in_step_also_when_resumed(clips, tmp_path, monkeypatch):
    clips(34)
    batches = stub_vllm(monkeypatch)
    options = {"limit": 33, "batch_size": 4, "distributed_executor_backend": "torchrun"}

    def work(rank):
        group = SimpleNamespace(cpu_group=distributed.new_group(timeout=DEADLINE), world_size=2, rank_in_group=rank)
        monkeypatch.setattr("lmms_eval.models.simple.vllm.get_tp_group", lambda: group)
        arguments = f"{ENGINE},tensor_parallel_size=2"
        first = run("vllm", arguments, BOTH, tmp_path, **options)
        batches.clear()
        os.environ["CAMERAMOTION_RESUME"] = str(tmp_path)  # One more clip, which one rank answers alone.
        return first, run("vllm", arguments, BOTH, **options | {"limit": 34}), batches

    (first, resumed, asked), _ = on_two_ranks(work, tmp_path)
    assert all_match(first) and [len(rows) for rows in first.values()] == [33, 33]
    assert all_match(resumed) and [len(rows) for rows in resumed.values()] == [34, 34]
    assert [batch[0] for batch in asked] == [33, 33]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_each_clip_is_seen_by_one_rank_only(clips, tmp_path, monkeypatch):
    clips(5)
    batches = stub_vllm(monkeypatch)

    def work(rank):
        replies = run("vllm", ENGINE, EIGHT_QUESTIONS, batch_size=2, distributed_executor_backend="torchrun")
        return replies, [clip for batch in batches for clip in batch]

    (replies, seen_by_first), (_, seen_by_second) = on_two_ranks(work, tmp_path)
    assert all_match(replies) and sum(map(len, replies.values())) == 5 * 8
    assert sorted(seen_by_first + seen_by_second) == sorted([*range(5)] * 8)
    assert not set(seen_by_first) & set(seen_by_second) and len(seen_by_second) in (16, 24)
