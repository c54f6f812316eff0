"""Computational psychiatry, from trial files to answers that can be trusted.

The names in __init__.pyi are imported on first use, so that `cogassay --help` and `cogassay.stats` never load
JAX.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
