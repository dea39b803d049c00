rule fit:
    """Build the graph, fit the method, and cluster its outcome."""
    input:
        earlier_jobs("fit"),
    output:
        pointer("fit"),
    log:
        log_file("fit"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("fit")
    params:
        order=order_for("fit"),
    script:
        "../../scripts/fit.py"


rule assign:
    """Give every sample a label and a confidence."""
    input:
        earlier_jobs("assign"),
    output:
        pointer("assign"),
    log:
        log_file("assign"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("assign")
    params:
        order=order_for("assign"),
    script:
        "../../scripts/assign.py"
