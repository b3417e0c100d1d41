"""Monte Carlo for pruned perceptrons. This package never imports ``theory``.

``__init__.pyi`` lists the public names. Each loads its module on first use, so that importing is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
