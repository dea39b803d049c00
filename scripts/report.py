"""Write report.html and summary.csv."""

from subspectra.job import run_job
from subspectra.report.page import write_report

run_job(snakemake.params.order, write_report)
