from grader import Exporter, hookimpl


def one_line(report, kind, assignment):
    cause = report.findings[0].code if report.findings else "passed"
    return f"{report.score:g}/{report.max_score:g} {cause}\n"


@hookimpl
def grader_exporters():
    return [Exporter("summary", one_line)]
