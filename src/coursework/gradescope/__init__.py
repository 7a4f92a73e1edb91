"""Gradescope: `bundle` builds the autograder zip here, and `__main__` is what runs there."""
