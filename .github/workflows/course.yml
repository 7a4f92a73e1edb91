name: Audit and test

on:
  push:
    paths: ["source/**", "answers/**", "src/**", "tests/**", nbgrader_config.py, pyproject.toml]
  pull_request:
    paths: ["source/**", "answers/**", "src/**", "tests/**", nbgrader_config.py, pyproject.toml]
  # A new release of a dependency can break the package without any change here.
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make audit
      - run: make test test-slow
