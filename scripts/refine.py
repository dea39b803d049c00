"""Train classifiers on a clustering, and let them label the samples anew."""

from subspectra.job import run_job

run_job(snakemake.params.order)
