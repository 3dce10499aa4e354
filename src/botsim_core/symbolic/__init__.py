"""Executing a design with unknown values, for the planner, the tracker and lint alike.

The `executor` lists each path that a `turn` can take from a `state`. `evaluation` decides its
conditions, and gathers facts about the `unknowns` in them. The `solver` tells which facts can hold
together, and finds values that fit them.
"""
