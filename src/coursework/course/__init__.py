"""A course on disk: its folders, its settings and its clock. Nothing here imports nbgrader."""
