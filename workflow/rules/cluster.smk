rule pretrain:
    """Train an autoencoder, which several methods may start from."""
    input:
        earlier_jobs("pretrain"),
    output:
        pointer("pretrain"),
    log:
        log_file("pretrain"),
    group:
        planned("pretrain", "group")
    conda:
        environment_for("pretrain")
    threads: planned("pretrain", "threads")
    resources:
        mem_mb=doubling("pretrain", "mem_mb"),
        runtime=doubling("pretrain", "minutes"),
        gpu=gpus_for("pretrain"),
    params:
        order=order_for("pretrain"),
    script:
        "../../scripts/pretrain.py"


rule embed:
    """Train a contrastive encoder, which several methods may start from."""
    input:
        earlier_jobs("embed"),
    output:
        pointer("embed"),
    log:
        log_file("embed"),
    group:
        planned("embed", "group")
    conda:
        environment_for("embed")
    threads: planned("embed", "threads")
    resources:
        mem_mb=doubling("embed", "mem_mb"),
        runtime=doubling("embed", "minutes"),
        gpu=gpus_for("embed"),
    params:
        order=order_for("embed"),
    script:
        "../../scripts/embed.py"


rule fit:
    """Build the graph, fit the method, and cluster its outcome."""
    input:
        earlier_jobs("fit"),
    output:
        pointer("fit"),
    log:
        log_file("fit"),
    group:
        planned("fit", "group")
    conda:
        environment_for("fit")
    threads: planned("fit", "threads")
    resources:
        mem_mb=doubling("fit", "mem_mb"),
        runtime=doubling("fit", "minutes"),
        gpu=gpus_for("fit"),
    params:
        order=order_for("fit"),
    script:
        "../../scripts/fit.py"


rule refine:
    """Train classifiers on a clustering, and let them label the samples anew."""
    input:
        earlier_jobs("refine"),
    output:
        pointer("refine"),
    log:
        log_file("refine"),
    group:
        planned("refine", "group")
    conda:
        environment_for("refine")
    threads: planned("refine", "threads")
    resources:
        mem_mb=doubling("refine", "mem_mb"),
        runtime=doubling("refine", "minutes"),
        gpu=gpus_for("refine"),
    params:
        order=order_for("refine"),
    script:
        "../../scripts/refine.py"


rule assign:
    """Give every sample a label and a confidence."""
    input:
        earlier_jobs("assign"),
    output:
        pointer("assign"),
    log:
        log_file("assign"),
    group:
        planned("assign", "group")
    conda:
        environment_for("assign")
    threads: planned("assign", "threads")
    resources:
        mem_mb=doubling("assign", "mem_mb"),
        runtime=doubling("assign", "minutes"),
        gpu=gpus_for("assign"),
    params:
        order=order_for("assign"),
    script:
        "../../scripts/assign.py"
