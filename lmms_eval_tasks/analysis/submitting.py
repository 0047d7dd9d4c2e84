"""From one model's runs to a submission."""

from dataclasses import replace
from datetime import date
from importlib.metadata import version

from lmms_eval_tasks import __version__
from lmms_eval_tasks.analysis.verification import on_these_clips, slot, statements
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.runs.gold import Gold
from lmms_eval_tasks.runs.models import PATH, Model
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.runs.secrets import hide, is_hidden, is_safe
from lmms_eval_tasks.runs.submission import FORMAT, VERSION, Reply, Result, Submission


def make_submission(runs: list[Run], gold: Gold, name: str | None = None) -> Submission:
    """The runs are checked against the data, and named after it as it is now."""
    _check_choice(runs)
    model, published = runs[0].model, runs[0].model.public_name if name is None else name.strip()
    if not published or is_hidden(published) or not is_safe("model", published) or PATH.fullmatch(published):
        raise InputError("the model's name looks like a key, an address or a path. Give one such as --name lab/model")
    scorer = {"cameramotion-vqa-eval": __version__, "scipy": version("scipy")}
    return Submission.model_validate(
        {
            "format": FORMAT,
            "version": VERSION,
            "model": published,
            "backend": model.backend,
            "arguments": _arguments(model),
            "libraries": {library: number for run in runs for library, number in run.libraries.items()} | scorer,
            "results": [_result(_checked(run, gold)) for run in runs],
        }
    )


def _check_choice(runs: list[Run]) -> None:
    slots = [slot(run.signature) for run in runs]
    repeated = [run for run, own in zip(runs, slots, strict=True) if slots.count(own) > 1]
    if len({run.model for run in runs}) > 1 or len({run.name for run in repeated}) > 1:
        names = some(dict.fromkeys(repr(run.name) for run in runs), 30)
        raise InputError(f"a submission has one model's runs, one for each task. Choose with --model: {names}")
    if repeated or len({run.signature.hash for run in runs}) > 1:
        files = some(str(run.files[0]) for run in runs)
        raise InputError(f"these runs differ in their clips or their input. Name only those to submit, of: {files}")


def _arguments(model: Model) -> dict[str, str]:
    """A path is cut to its last name. Its digest keeps two checkpoints of one name apart."""
    public = model.public_arguments()
    return public | {f"{name}_path": hide(value) for name, value in model.arguments if value != public[name]}


def _checked(run: Run, gold: Gold) -> Run:
    refusal = f"{run.files[0]} cannot be submitted"
    if run.tally.withheld:
        raise InputError(f"{refusal}, as {run.tally.withheld}. {run.remedy}")
    if run.backend_check.problem:
        raise InputError(f"{refusal}: {run.backend_check.problem}. Then run it again")
    clips = gold.behind(run.signature, run.data)
    if gold.data and gold.chosen(run.signature.split).hash != clips.hash:
        raise InputError(f"{refusal}: it was not made on --data. Run it again on those clips, or leave out --data")
    signature = on_these_clips(run.signature, clips)
    if differences := signature.differences(gold.signature(signature, clips)):
        raise InputError(f"{refusal}: its signature differs in {', '.join(differences)}. Run it again on this release")
    items = gold.items(gold.task(signature), clips)
    if {key: record.item._replace(cue=None) for key, record in run.records.items()} != items:
        raise InputError(
            f"{refusal}: its questions or their gold are not the data's, so nobody could verify it. "
            "Run it again with a task that keeps them, or leave it out"
        )
    return replace(run, signature=signature, revision=clips.revision and (run.revision or clips.revision))


def _result(run: Run) -> Result:
    return Result(
        **statements(run),
        signature=str(run.signature),
        origin=run.origin,  # type: ignore[arg-type]
        date=run.date or date.today().isoformat(),
        seed=run.seed,
        revision=run.revision,
        history=run.history,
        replies=[Reply.of(run.records[key]) for key in sorted(run.records)],
    )
