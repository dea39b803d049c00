"""From an affinity or coefficients to clusters, and from clusters to every sample."""
