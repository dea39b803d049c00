"""Pair unaligned views, and fill in missing ones."""

from subspectra.job import run_job

run_job(snakemake.params.order)
