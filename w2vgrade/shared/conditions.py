"""Run a student's statements with the lab's sizes set by us. This file goes into the sandbox."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from autograder.core.job import Job
from autograder.isolation.script import Names, Script
from labcheck.failures import Failure
from w2vlab.selfcheck.build import settings
from w2vlab.selfcheck.problem import Problem, small_problem
from w2vlab.selfcheck.spellings import setting_named


def conditions(job: Job) -> AbstractContextManager[None]:
    """The same upload must get the same marks, on any machine."""
    import torch

    from w2vlab.selfcheck.gpu import gpu_on_cpu_for

    torch.set_num_threads(1)
    torch.backends.mps.is_available = lambda: False  # type: ignore[assignment]
    # Workers would send their tensors through sockets and shared files. The batches are the same.
    torch.utils.data.DataLoader._get_iterator = _in_this_process  # type: ignore[method-assign, assignment]
    return gpu_on_cpu_for([*job.program.statements, *job.program.files.values()])


def _in_this_process(loader: Any) -> Any:
    from torch.utils.data.dataloader import _SingleProcessDataLoaderIter

    loader.num_workers, loader.timeout, loader.pin_memory = 0, 0, False
    loader.__dict__["persistent_workers"] = False
    return _SingleProcessDataLoaderIter(loader)


def pinned(job: Job) -> Names:
    return pinned_at(small_problem(job.seed), job)


def pinned_at(problem: Problem, job: Job) -> Names:
    """The problem's value for each global, such as `embed_size`, that the program reads."""
    names = job.program.settings
    values = settings(problem) if names else {}
    return {name: values[str(setting_named(name))] for name in names}


def look_at(script: Script, look: Callable[[Any], Any], problem: Problem | None = None) -> Any:
    problem = problem or small_problem(script.job.seed)
    return script.look_at(look, pinned_at(problem, script.job), problem.seed)


def look_at_class(
    script: Script, look: Callable[[type], Any], problem: Problem | None = None
) -> Any:
    no_class = Failure(
        f"NameError: there is no class {script.job.program.name}", undefined_name=True
    )
    return look_at(
        script, lambda answer: look(answer) if isinstance(answer, type) else no_class, problem
    )
