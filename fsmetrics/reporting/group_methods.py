"""What a methods paragraph says of groups and of a capacity."""

from fsmetrics.errors import joined
from fsmetrics.results.run import Run
from fsmetrics.scoring.metrics import AT_CAPACITY
from fsmetrics.tables.grouping import FEWEST_STUDENTS

ABROCA_CITATION = (
    "Gardner, J., Brooks, C. and Baker, R. (2019). Evaluating the fairness of predictive student models through "
    "slicing analysis. Learning Analytics and Knowledge."
)


def group_sentences(run: Run) -> list[str]:
    sentences = []
    if run.recipe.settings.capacity is not None or AT_CAPACITY in run.scored:
        sentences.append(
            f"Capacity was the {run.capacity_share:.1%} of rows with the highest probabilities, with rows tied at "
            "the cut counted in proportion."
        )
    if run.sliced:
        columns = (f"{item.record.by} ({item.record.permutations} permutations)" for item in run.sliced)
        sentences.append(
            f"The outer predictions were sliced by {joined(columns)}, with groups of under {FEWEST_STUDENTS} "
            "students merged or left out. Gaps in recall and in false alarms, and ABROCA (Gardner, Brooks and Baker, "
            "2019), were tested by permuting students' groups within each label. For each column, the largest "
            "standardised gap held the level at 5% over all measures, pairs of groups and choices of model."
        )
    return sentences
