rule ingest:
    """Store the raw files as Zarr, and find the samples and bands that hold data."""
    output:
        pointer("ingest"),
    log:
        log_file("ingest"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("ingest")
    params:
        order=order_for("ingest"),
    script:
        "../../scripts/ingest.py"


rule read_truth:
    """Store the reference labels, apart from the data."""
    output:
        pointer("read_truth"),
    log:
        log_file("read_truth"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("read_truth")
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
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("complete")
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
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("build_features")
    params:
        order=order_for("build_features"),
    script:
        "../../scripts/build_features.py"
