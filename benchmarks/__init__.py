"""`make benchmark`. `docs/performance.md` gives the method and the latest figures."""
