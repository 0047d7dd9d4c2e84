from support.files import read_jsonl

from lmms_eval_tasks.data.video import write_video


def test_each_format(rendered, tmp_path, command):
    row = next(row for row in read_jsonl(rendered) if len(row["labels"]) == 1)
    video = tmp_path / "a clip.mp4"
    write_video(video, [frame.read_bytes() for frame in sorted((rendered.parent / row["video"]).iterdir())])
    assert command("label", video).split() == ["0.00", "-", "1.00", *row["labels"]]
    assert command("label", video, "--format", "prompt") == f"Per-second camera motion: [{row['labels'][0]}]\n"
    second = {"video": str(video), "start": 0, "end": 1, "labels": row["labels"], "problem": None}
    assert command("label", video, video, "--format", "json") == [second, second]
    assert "cannot be read as a video" in command("label", rendered, fails=True)
