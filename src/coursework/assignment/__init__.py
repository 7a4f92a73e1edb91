"""An assignment's source: its notebooks, their labels, and the files that go with them.

`assignment.read_assignment` reads one, and changes no file:

1. `draft` reads each notebook, or its jupytext pair (`pairing`), and gives unlabelled cells their
   `labels`, from their `regions` and `wording`. `faults` says which cells must be corrected.
2. `source` takes it through nbgrader's release steps. `tasks` and `naming` name its tasks.
3. `handouts` sorts the other files, by searching their `contents` for the notebooks' `secrets`.
4. `history` adds the earlier releases of each answer whose `definitions` have changed.

`serialising` stores the result as JSON. `statements` analyses Python cells without running them.
"""
