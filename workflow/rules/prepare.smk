rule ingest:
    """Store the raw files as Zarr, and find the samples and bands that hold data."""
    input:
        earlier_jobs("ingest"),
    output:
        pointer("ingest"),
    log:
        log_file("ingest"),
    group:
        planned("ingest", "group")
    conda:
        "../../envs/cpu.yaml"
    threads: planned("ingest", "threads")
    resources:
        mem_mb=doubling("ingest", "mem_mb"),
        runtime=doubling("ingest", "minutes"),
    params:
        order=order_for("ingest"),
    script:
        "../../scripts/ingest.py"


rule read_truth:
    """Store the reference labels, apart from the data."""
    input:
        earlier_jobs("read_truth"),
    output:
        pointer("read_truth"),
    log:
        log_file("read_truth"),
    group:
        planned("read_truth", "group")
    conda:
        "../../envs/cpu.yaml"
    threads: planned("read_truth", "threads")
    resources:
        mem_mb=doubling("read_truth", "mem_mb"),
        runtime=doubling("read_truth", "minutes"),
    params:
        order=order_for("read_truth"),
    script:
        "../../scripts/read_truth.py"


rule complete:
    """Pair unaligned views, and fill in missing ones."""
    input:
        earlier_jobs("complete"),
    output:
        pointer("complete"),
    log:
        log_file("complete"),
    group:
        planned("complete", "group")
    conda:
        environment_for("complete")
    threads: planned("complete", "threads")
    resources:
        mem_mb=doubling("complete", "mem_mb"),
        runtime=doubling("complete", "minutes"),
        gpu=gpus_for("complete"),
    params:
        order=order_for("complete"),
    script:
        "../../scripts/complete.py"


rule build_features:
    """Reduce the bands, build the features, and pick the samples to fit on."""
    input:
        earlier_jobs("build_features"),
    output:
        pointer("build_features"),
    log:
        log_file("build_features"),
    group:
        planned("build_features", "group")
    conda:
        environment_for("build_features")
    threads: planned("build_features", "threads")
    resources:
        mem_mb=doubling("build_features", "mem_mb"),
        runtime=doubling("build_features", "minutes"),
        gpu=gpus_for("build_features"),
    params:
        order=order_for("build_features"),
    script:
        "../../scripts/build_features.py"
