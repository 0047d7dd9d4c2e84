"""The tables, in each format."""

import csv
import io
import re
import shutil
import subprocess

import pytest
from rich.cells import cell_len
from support.files import perfect, right_with_chance, write_jsonl, write_run

NAMES = ["=1+1;@cmd", "<b>x|y</b> [a](b) *_", r"[50%] & $#_^~{} é 模型", "red\x1b[31m\nline"]
LONG_NAME = "llava-hf/llava-onevision-qwen2-7b-ov-hf_finetuned_r16"
FAILURE = "[LMMS_EVAL_REQUEST_FAILED after 5 retries]"


def right_on_first(count):
    return lambda doc: doc["gold"] if int(doc["id"][1:]) < count else "I cannot tell."


def markdown_rows(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("| ")]


@pytest.fixture
def study(data, tmp_path):
    """Both tasks, with a tie, seeds, an ablation that beats every stock run, a failed request and a probe."""
    for task, counts in {"vqa": (72, 45, 45), "cls": (36, 63, 9)}.items():
        for name, count in zip(("ours", LONG_NAME, "twin"), counts, strict=True):
            write_run(tmp_path / name, data, name, right_on_first(count), task)
        for seed in (1, 2, 3):
            arguments = f"model_version=sampled,seed={seed}"
            write_run(tmp_path / str(seed), data, "", right_on_first(9 * seed), task, model_args=arguments)
        write_run(tmp_path / "four", data, "ours", right_on_first(81), task, frames=4)
    write_run(tmp_path / "down", data, "down", lambda doc: FAILURE if doc["id"] == "c0" else "I cannot tell.")
    write_run(tmp_path / "ours", data, "ours", perfect, "cls_mirror")
    return tmp_path


def test_the_papers_table_has_both_tasks_in_percent_with_the_best_in_bold(study, command):
    text = command("compare", study, "--format", "markdown")
    assert text.count("\n|---|") == 1
    rows = {name: [cell.partition(" [")[0] for cell in cells] for name, *cells in markdown_rows(text)}
    assert rows["ours"][:4] == ["1", "**80.0**", "2", "40.0"]
    assert rows[LONG_NAME][:4] == ["2", "50.0", "1", "**70.0**"] and rows["twin"][0] == "2"
    assert rows[r"sampled \*"][:2] == ["4", "20.0 ± 10.0"] and rows[r"down \*"][:2] == ["", "n/a"]
    assert rows["4 frames"][:4] == ["", "90.0", "", "90.0"]
    assert rows["difference"][:4] == ["", "+10.0", "", "+50.0"]
    latex = command("compare", study, "--format", "latex")
    assert latex.count(r"\begin{tabular}") == 1 and latex.count(r"\textbf") == 4 and r"\textbf{80.0}" in latex


def test_the_terminal_opens_with_that_table_and_keeps_to_100_columns(study, command):
    plain, detailed = command("compare", study), command("compare", study, "--details", "--against", "twin")
    assert re.search(r"\nours +1 +80\.0 \[.*\] +2 +40\.0 \[", plain.partition("Scores are in percent")[0])
    assert max(map(cell_len, (plain + detailed).splitlines())) <= 100 and LONG_NAME in plain
    assert "faults" not in plain.replace("Its faults", "") and "static\n" not in plain
    assert "not the release; faults" in detailed and "ours by primitive" in detailed
    assert re.search(r"\nours +80\.0 \[.*\] +\+30\.0 \[\+.*\] +<0\.001 +<0\.001\n", detailed)


def test_ahead_of_gives_places_and_names_a_model_that_shares_its_place(data, tmp_path, command):
    replies = {
        "best": right_on_first(40),
        "nested": right_on_first(30),
        "other": lambda doc: doc["gold"] if int(doc["id"][1:]) >= 60 else "No idea.",
        "poor": right_on_first(5),
        "worst": right_on_first(0),
    }
    for name, reply in replies.items():
        write_run(tmp_path / name, data, name, reply)
    rows = markdown_rows(command("compare", tmp_path, "--format", "markdown", "--details"))
    assert [(row[0], row[-1]) for row in rows if row[1] in ("best", "other")] == [("1", "nested, 4-5"), ("2", "4-5")]


def test_csv_has_seeds_ablations_and_the_chosen_pair(study, command):
    text = command("compare", study, "--task", "vqa", "--format", "csv", "--against", "twin")
    rows = {(row["model"], row["ablation_change"]): row for row in csv.DictReader(io.StringIO(text))}
    assert (
        float(rows["sampled", ""]["answer_accuracy_sd"]) == pytest.approx(0.1) and rows["sampled", ""]["seeds"] == "3"
    )
    assert float(rows["ours", "4 frames"]["ablation_difference"]) == pytest.approx(0.1)
    assert float(rows["ours", ""]["against_difference"]) == pytest.approx(0.3) and rows["twin", ""]["rank"] == "2"


def test_every_table_carries_its_caveats_and_signature(data, tmp_path, command):
    def once_down(doc):
        return FAILURE if doc["id"] == "c0" else doc["gold"]

    for task in ("cls", "cls_mirror"):
        write_run(tmp_path / "a", data, "m", once_down, task, only=slice(50))
    write_run(tmp_path / "b", data, "m", perfect, "cls", only=slice(50), frames=4)
    write_run(tmp_path / "c", data, "other", perfect, "cls", only=slice(50))
    options = ("--details", "--partial", "--count-as-wrong", "--against", "other")
    tables = re.split(r"(?m)^(?=\*\*)", command("compare", tmp_path, "--format", "markdown", *options))[1:]
    assert len(tables) > 10
    for table in tables:
        assert "partial: 50 of 90 items, own clips, not the release" in table and "`cameramotion_cls" in table
        assert ("1 failed counted as wrong" in table) == bool(re.search(r"(m|stock) \\\*", table))
        assert ("4 frames" in table) == ("frames:4" in table)
    assert all("counted as wrong" in table for table in tables[:3])


@pytest.fixture
def odd_names(data, tmp_path):
    for number, name in enumerate(NAMES):
        write_run(tmp_path / str(number), data, name.replace("/", ""), right_with_chance(0.9 - number / 5), "cls")
    return tmp_path


def test_names_stay_text(odd_names, command):
    printed = command("compare", odd_names)
    assert "\x1b" not in printed and r"red\x1b[31m\nline" in printed
    assert r"| \<b\>x\|y\<b\> \[a](b) \*\_ |" in command("compare", odd_names, "--format", "markdown")
    rows = list(csv.DictReader(io.StringIO(command("compare", odd_names, "--format", "csv"))))
    assert len(rows) == len(NAMES) and rows[0]["model"] == "'=1+1;'@cmd"


def compiled(tables, folder):
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    (folder / "paper.tex").write_text(document, encoding="utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    return run.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_with_any_name(odd_names, data, command):
    write_jsonl(odd_names / r"\input{x}.jsonl", [{"id": f"c{number}", "labels": "static"} for number in range(90)])
    compiled(command("compare", odd_names, "--format", "latex", "--details", "--data", data), odd_names)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_papers_table_fits_the_page(study, command):
    assert "Overfull" not in compiled(command("compare", study, "--format", "latex", "--against", "twin"), study)
