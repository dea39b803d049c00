import os
import sys
from pathlib import Path

from subspectra import workspace
from subspectra.bundled import DEMO_CONFIG
from subspectra.config import anchored, read_config
from subspectra.errors import SubspectraError
from subspectra.plan import Plan

MAX_THREADS = 8


def given_config():
    """The user's config and its folder. The demo stands in whole, so it leaks into no other."""
    files = [Path(file) for file in workflow.configfiles]
    for file in files:
        read_config(
            file
        )  # Snakemake lets a repeated key replace the first without a word
    if files or "datasets" in config:
        return config, files[-1].parent if files else Path.cwd()
    return read_config(DEMO_CONFIG) | config, DEMO_CONFIG.parent


try:
    plan = Plan(anchored(*given_config()))
    if workflow.is_main_process:
        workspace.refuse_to_overwrite(plan.folders)
        output_lock = workspace.lock(plan.folders)
        workspace.drop_stale_pointers(plan)
except SubspectraError as error:
    sys.exit(f"Error: {error}")


def pointer(rule_name, key="{key}"):
    return os.path.relpath(plan.folders.pointer(rule_name, key))


def log_file(rule_name):
    return os.path.relpath(plan.folders.log(rule_name, "{key}"))


def earlier_jobs(rule_name):
    """Keys, not dates, say what is out of date."""
    return lambda wildcards: [
        ancient(pointer(*need)) for need in plan.jobs[rule_name][wildcards.key].needs
    ]


def order_for(rule_name):
    return lambda wildcards: plan.order(rule_name, wildcards.key)


def share_of_cores(rule_name):
    """Many jobs run side by side on a core each; a lone one takes them all."""
    return lambda wildcards: max(
        1, min(MAX_THREADS, (workflow.cores or 1) // len(plan.jobs[rule_name]))
    )


wildcard_constraints:
    key="[0-9a-f]+",


onerror:
    for message in plan.folders.failure_messages():
        print(f"Error: {message}", file=sys.stderr)
