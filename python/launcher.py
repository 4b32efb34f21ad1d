#!python
"""Starts the command, which the manylinux wheel keeps in the package, near its libraries."""

import importlib.util
import os
import sys

# An import would load NumPy, which the command does not need.
package = importlib.util.find_spec("stridewise")
if package is None or package.origin is None:
    sys.exit("stridewise: its Python package is not on this interpreter's path")
os.execv(os.path.join(os.path.dirname(package.origin), "_command"), sys.argv)
