"""The benchmark harness. `./dev bench` runs it, and docs/performance.md says how to add a row."""
