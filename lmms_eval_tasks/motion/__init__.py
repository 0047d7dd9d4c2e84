"""The taxonomy, trajectories, their files, and the rule that names them."""
