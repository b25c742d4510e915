"""The trials of benches/limits.py. Each function `try_NAME` is one."""
