"""Train a contrastive encoder, which several methods may start from."""

from subspectra.job import run_job

run_job(snakemake.params.order)
