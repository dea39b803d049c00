"""Store the raw files as Zarr, and find the samples and bands that hold data."""

from subspectra.job import run_job

run_job(snakemake.params.order)
