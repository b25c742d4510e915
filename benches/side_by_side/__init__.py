"""The rows of benches/peers.py, one module each. The peers' own scripts are in node/ and python/."""
