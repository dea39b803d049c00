rule export:
    """Score a run, and write its labels and tables."""
    input:
        earlier_jobs("export"),
    output:
        pointer("export"),
    log:
        log_file("export"),
    group:
        planned("export", "group")
    conda:
        "../../envs/cpu.yaml"
    threads: planned("export", "threads")
    resources:
        mem_mb=doubling("export", "mem_mb"),
        runtime=doubling("export", "minutes"),
    params:
        order=order_for("export"),
    script:
        "../../scripts/export.py"


rule report:
    """Write report.html and summary.csv."""
    input:
        earlier_jobs("report"),
    output:
        pointer("report"),
    log:
        log_file("report"),
    retries: 0
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    threads: planned("report", "threads")
    resources:
        mem_mb=doubling("report", "mem_mb"),
        runtime=doubling("report", "minutes"),
    params:
        order=order_for("report"),
    script:
        "../../scripts/report.py"
