"""Runs `lmms-eval` in a fork of a process that has imported it already, which saves most of each run's time."""

import atexit
import copy
import gc
import os
import sys
from functools import cache
from importlib.metadata import entry_points

import lmms_eval.__main__
import lmms_eval.models.chat.openai
import lmms_eval.models.simple.dummy
import sklearn.metrics  # noqa: F401
from lmms_eval.tasks import TaskManager

OWN_TASKS = os.path.dirname(lmms_eval.tasks.__file__)
index_folder = TaskManager._get_task_and_group


@cache
def own_index():
    return index_folder(TaskManager(include_defaults=False), OWN_TASKS)


def index_once(manager, folder):
    return copy.deepcopy(own_index()) if os.path.samefile(folder, OWN_TASKS) else index_folder(manager, folder)


own_index()
TaskManager._get_task_and_group = index_once
gc.freeze()


def run(arguments, folder, environment, log):
    with open(log, "w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["lmms-eval", *arguments]
    atexit._clear()
    try:
        [command] = entry_points(group="console_scripts", name="lmms-eval")
        command.load()()
    finally:
        atexit._run_exitfuncs()
