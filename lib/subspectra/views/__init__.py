"""Making and weighing the views of a dataset."""
