"""Reading the user's own tables, and pruning a perceptron on them."""

import lazy_loader

# Lazy, so that a study's task can use the readers, though `prune` itself runs the steps of a study.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
