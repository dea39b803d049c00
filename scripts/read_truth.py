"""Store the reference labels, apart from the data."""

from subspectra.job import run_job

run_job(snakemake.params.order)
