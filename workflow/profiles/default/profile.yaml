# The planner sets each job's output by what is really there, so a job is due only if that is missing.
rerun-triggers: [mtime]
ignore-incomplete: true
scheduler: greedy
# A scene that fails must not stop the others.
keep-going: true
# The Snakefile takes a lock that the system frees when a run is killed.
nolock: true
