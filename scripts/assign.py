"""Give every sample a label and a confidence."""

from subspectra.job import run_job

run_job(snakemake.params.order)
