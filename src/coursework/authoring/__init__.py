"""Before the students see it: releasing an assignment, and auditing its tests."""
