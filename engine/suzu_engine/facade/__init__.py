"""The parts of the Engine: every operation that a front end may call."""
