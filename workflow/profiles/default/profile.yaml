# Outputs are named by content keys, so a job is due only if its output is missing.
rerun-triggers: [mtime]
rerun-incomplete: true
scheduler: greedy
# The Snakefile takes a lock that the system frees when a run is killed.
nolock: true
