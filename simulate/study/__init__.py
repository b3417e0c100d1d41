"""Studies: what to simulate, as a file or in Python, checked and made ready to run."""

from simulate.protocols import title_of
from simulate.study.study import Study, load_study

__all__ = ["Study", "load_study", "title_of"]
