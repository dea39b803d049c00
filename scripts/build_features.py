"""Reduce the bands, build the features, and pick the samples to fit on."""

from subspectra.job import run_job

run_job(snakemake.params.order)
