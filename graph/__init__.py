"""Wiring only: the agent, its planner, their routes and drawings."""
