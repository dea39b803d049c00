"""How a plan's jobs are sized, bundled and handed to the workflow."""
