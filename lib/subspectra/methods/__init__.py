"""Clustering methods. `registry` lists them."""
