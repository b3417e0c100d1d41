"""Tasks: what is to be learnt, and under which constraints."""

from simulate.tasks.inputs import InputSource
from simulate.tasks.random_tasks import RandomTasks
from simulate.tasks.task import Problem, Task

__all__ = ["InputSource", "Problem", "RandomTasks", "Task"]
