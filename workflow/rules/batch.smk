rule run_pack:
    """Take many small runs from file to results in one process."""
    output:
        pointer("run_pack"),
    log:
        log_file("run_pack"),
    conda:
        "../../envs/cpu.yaml"
    threads: planned("run_pack", "threads")
    resources:
        mem_mb=doubling("run_pack", "mem_mb"),
        runtime=doubling("run_pack", "minutes"),
    params:
        order=order_for("run_pack"),
        runs=planned("run_pack", "label"),
    message:
        "run_pack: {params.runs}"
    script:
        "../../scripts/run_pack.py"


rule apply_model:
    """Label one dataset with a saved model."""
    output:
        pointer("apply_model"),
    log:
        log_file("apply_model"),
    conda:
        "../../envs/cpu.yaml"
    threads: planned("apply_model", "threads")
    resources:
        mem_mb=doubling("apply_model", "mem_mb"),
        runtime=doubling("apply_model", "minutes"),
    params:
        order=order_for("apply_model"),
    script:
        "../../scripts/apply_model.py"


rule list_applied:
    """Write applied.csv."""
    input:
        earlier_jobs("list_applied"),
    output:
        pointer("list_applied"),
    log:
        log_file("list_applied"),
    retries: 0
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    threads: planned("list_applied", "threads")
    resources:
        mem_mb=doubling("list_applied", "mem_mb"),
        runtime=doubling("list_applied", "minutes"),
    params:
        order=order_for("list_applied"),
    script:
        "../../scripts/list_applied.py"
