"""A simulated class, built from an assignment's known answers. Nobody in it is real."""
