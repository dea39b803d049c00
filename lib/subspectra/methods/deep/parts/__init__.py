"""The networks, losses and augmentations that the deep methods share."""
