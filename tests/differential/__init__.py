"""A seeded differential test of `coursework grade`, with a stock Jupyter kernel as the oracle."""
