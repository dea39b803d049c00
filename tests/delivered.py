"""A config's results and report, made in this process, which is far quicker than the workflow."""

from subspectra.cache import Cache
from subspectra.config import anchored
from subspectra.export.run_folder import export_run
from subspectra.manifest import is_current
from subspectra.plan import Plan
from subspectra.report.page import write_report


def deliver(folder, config, **report_task):
    """Returns the output folder. `report_task` replaces entries of the report's task."""
    plan = Plan(anchored(config, folder))
    cache = Cache(plan.folders, plan.nodes)
    for key, job in plan.jobs["export"].items():
        if not is_current(plan.folders.output / job.task["folder"], key):
            export_run(cache, job.task)
    (report,) = plan.jobs["report"].values()
    write_report(cache, report.task | report_task)
    return plan.folders.output


class AWKWARD:
    """Names with markup, quotes, LaTeX and the start of a formula."""

    dataset = "=1+1 <img src=x onerror=alert(1)> \"q\" 'r' $x^2$ & 50%_#{~}"
    run = "[1cm]* <b>--`"
    classes = ("=SUM(A1)", "</script><b>bold</b> &amp;", r"\input{x} $a$ %{y} 'q' | ü")
    id = '@<u onclick="alert(1)">'
