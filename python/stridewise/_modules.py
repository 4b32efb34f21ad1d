"""Recognises another package's objects without importing it."""

import sys


def is_a(x: object, module: str, *classes: str) -> bool:
    """False if the module has not been imported, since it can then have made nothing."""
    found = sys.modules.get(module)
    return any(isinstance(x, getattr(found, name, ())) for name in classes)
