"""Score a run, and write its labels and tables."""

from subspectra.export.run_folder import export_run
from subspectra.job import run_job

run_job(snakemake.params.order, export_run)
