rule export:
    """Score a run, and write its labels and tables."""
    input:
        earlier_jobs("export"),
    output:
        pointer("export"),
    log:
        log_file("export"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("export")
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
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("report")
    params:
        order=order_for("report"),
    script:
        "../../scripts/report.py"
