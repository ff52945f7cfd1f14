"""A run's data in one sentence."""

from fsmetrics.errors import counted
from fsmetrics.results.run import Run


def data_in_brief(run: Run) -> str:
    record = run.record
    sizes = (
        counted(record.rows, "row"),
        counted(record.students, "student"),
        counted(len(run.features), "feature"),
    )
    return f"{', '.join(sizes)}, base rate {run.base_rate:.3f}. Positive: {record.label_rule}."
