"""Cluster maps from hyperspectral scenes and multi-view data, without training labels."""
