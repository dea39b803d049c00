"""Build the graph, fit the method, and cluster its outcome."""

from subspectra.job import run_job

run_job(snakemake.params.order)
