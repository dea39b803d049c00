# Used together with the default profile. docs/cluster.md says how to add an account and partitions.
executor: slurm
jobs: 100
# The most CPUs that one job asks for.
cores: 8
# The report is written where Snakemake runs.
local-cores: 1
# Each further attempt asks for twice the memory and time.
retries: 2
# A shared file system can be slow to show another node's files.
latency-wait: 60
# Works without accounting too, where sacct would hang.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
