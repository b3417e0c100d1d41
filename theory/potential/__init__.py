"""The Franz-Parisi potential: the volume of the solutions at a given overlap with a reference solution."""
