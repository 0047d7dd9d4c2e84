import json
import re
from pathlib import Path

import pytest
import yaml
from support.files import read_jsonl, write_jsonl, write_manifest, write_run

from lmms_eval_tasks import __version__
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES, valid_sets


@pytest.fixture
def clips(tmp_path):
    manifest = write_manifest(tmp_path / "data", valid_sets(1) * 2)
    return write_jsonl(manifest, [row | {"id": f"secret-{row['id']}"} for row in read_jsonl(manifest)])


@pytest.fixture
def submit(clips, tmp_path, command):
    def made(name, right, **config):
        def reply(doc):
            return f"<think>private</think>{doc['gold'] if int(doc['id'].partition('-c')[2]) < right else 'No idea.'}"

        for task in ("vqa", "cls"):
            write_run(tmp_path / "runs" / name, clips, name, reply, task, **config)
        command("submit", tmp_path / "runs" / name, "--out", tmp_path / "entries" / name, "--data", clips)
        return tmp_path / "entries" / name / "submission.json"

    return made


def test_those_that_pass_are_ranked_with_their_date_versions_and_signature(submit, clips, tmp_path, command):
    submit("weak", 6)
    submit("strong", 27).rename(tmp_path / "entries" / "lone.json")
    site = tmp_path / "entries" / "site"
    for _ in range(2):  # The site of the first time is no submission.
        assert "2 of 2 submissions passed" in command("leaderboard", site.parent, "--out", site, "--data", clips)
    rows = json.loads((site / "results.json").read_text())
    assert [(row["model"], row["rank"]) for row in rows] == [("strong", 1), ("weak", 2)] * 2
    scored = command("score", tmp_path / "runs" / "strong", "--format", "json")[0]
    assert set(scored) <= set(rows[0]) and rows[0]["metrics"] == scored["metrics"]
    page = (site / "index.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("2027-01-01", f"eval {__version__}", scored["signature"], "not the release"))


def test_the_others_are_listed_and_nothing_private_is_published(submit, clips, tmp_path, command):
    submit("honest", 20, model_args="model_version=honest,response=private")
    edits = {
        "inflated": lambda result: result["metrics"]["unanswered_rate"].update(value=0.0),
        "short": lambda result: result["replies"].pop(),
        "odd": lambda result: result["replies"][0].update(reply=["private"]),
    }
    for name, edit in edits.items():
        file = submit(name, 10)
        content = json.loads(file.read_text())
        edit(content["results"][0])
        file.write_text(json.dumps(content))
    (tmp_path / "entries" / "<b>cut.json").write_text(file.read_text()[:900])

    message = command("leaderboard", tmp_path / "entries", "--out", tmp_path / "site", "--data", clips, fails=True)
    files = {file.name: file.read_text(encoding="utf-8") for file in (tmp_path / "site").iterdir()}
    assert set(files) == {"index.html", "results.json"}
    assert {row["model"] for row in json.loads(files["results.json"])} == {"honest"}
    for text in (message, files["index.html"]):
        assert re.search(r"(?s)short/submission.json.{1,40}it has 1 missing ids\. .{1,99}cameramotion submit", text)
        assert all(name in text for name in (*edits, "cut.json"))
    assert "<b>cut" not in files["index.html"]
    for text in (message, *files.values()):
        assert not [word for word in ("secret", "private", str(tmp_path), '"gold"', *PRIMITIVES[1:]) if word in text]


def test_a_site_is_written_even_if_none_passes_but_not_without_the_data(submit, clips, data, tmp_path, command):
    submit("m", 10)
    build = ("leaderboard", tmp_path / "entries", "--out", tmp_path / "site", "--data")
    assert "does not exist" in command(*build, tmp_path / "gone.csv", fails=True)
    assert not (tmp_path / "site").exists()
    assert "made on other clips" in command(*build, data, fails=True)
    assert json.loads((tmp_path / "site" / "results.json").read_text()) == []


def test_folders_that_cannot_be_meant_are_refused(tmp_path, command):
    assert "is no folder" in command("leaderboard", tmp_path / "gone", "--out", tmp_path / "site", fails=True)
    assert "found no submissions" in command("leaderboard", tmp_path, "--out", tmp_path / "site", fails=True)
    assert "would be published" in command("leaderboard", tmp_path, "--out", tmp_path, fails=True)


def test_the_manuals_ci_recipe_builds_the_site(release, tmp_path, command, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "leaderboard.md").read_text(encoding="utf-8")
    steps = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", manual)[1])["jobs"]["build"]["steps"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CAMERAMOTION_DATA", str(release))
    write_run(tmp_path / "runs", release, "m", lambda doc: "A")
    command("submit", "runs", "--name", "my-lab/my-model", "--out", "submissions/my-model")
    command(*steps[-2]["run"].split()[1:])
    assert "my-lab/my-model" in (Path(steps[-1]["with"]["path"]) / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["index.html", "results.json"])
def test_only_an_earlier_leaderboard_is_replaced(submit, clips, tmp_path, command, name):
    submit("m", 20)
    build = ("leaderboard", tmp_path / "entries", "--data", clips, "--out")
    assert command(*build, tmp_path / "site") == command(*build, tmp_path / "site")
    (tmp_path / "web").mkdir()
    (tmp_path / "web" / name).write_text("mine")
    assert "would be lost" in command(*build, tmp_path / "web", fails=True)
    assert (tmp_path / "web" / name).read_text() == "mine"
