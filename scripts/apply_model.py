"""Label one dataset with a saved model."""

from subspectra.cli.scatter import label_dataset
from subspectra.job import run_job

run_job(snakemake.params.order, label_dataset)
