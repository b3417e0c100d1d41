"""Monte Carlo for pruned perceptrons. This package never imports ``theory``.

Start from `Study` and `run`. The modules behind them come in three groups:

1. The science: ``tasks``, ``learners``, ``steps``, ``protocols``, ``trial`` and ``observables``.
2. Numerical methods on matrices: ``solver``, ``linear``, ``losses``, ``sampling`` and ``search``.
3. Running: ``study``, ``plugins``, ``runner``, ``store``, ``capacity``, ``userdata`` and ``common``.
"""

import lazy_loader

# __init__.pyi lists the public names. Each loads its module on first use, so that importing is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
