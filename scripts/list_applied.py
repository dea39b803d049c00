"""Write applied.csv."""

from subspectra.cli.scatter import list_applied
from subspectra.job import run_job

run_job(snakemake.params.order, list_applied)
