"""The functions as operators of PyTorch and primitives of JAX.

`calls` turns a public call into one of the operators in `table`, which says for both frameworks
what its results, derivatives and independent axes are. `torch` and `jax` register them.
"""
