"""Take many small runs from file to results in one process."""

from subspectra.scheduling.pack import run_pack

run_pack(snakemake.params.order)
