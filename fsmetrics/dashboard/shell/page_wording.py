"""One message serves the command and the pages. On a page it names controls, and says where they are."""

import re

_FOR_FLAGS = {
    r"Name the keys with --on \S+\.": "Choose the keys in the two boxes that join this table to the log.",
    r"(?<=suggest )(?=--on )": "joining ",
    r"(?<!joining) (?=--on )": " and ",
    r"--on (.+?)=(.+?)(?= and --on |\.$|\. )": r"'\2' to the log's '\1'",
    r" \(--[a-z][a-z -]*\)": "",
}
_ADVANCED = "under Advanced settings on the Run page"
_PLACES = {
    r"\b(fewer|other) (\w+ )?folds\b": f"The folds are {_ADVANCED}.",
    r"\bsmaller window\b": f"The window is {_ADVANCED}.",
    r"\bquick grid\b|\bfewer repeats\b|\bcompiled back end\b": f"The grid, repeats and back end are {_ADVANCED}.",
    r"\bimbalance setting\b": f"Class imbalance is {_ADVANCED}.",
    r"\bforce it in\b": f"Forced features are {_ADVANCED}.",
    r"\bcheck that the student column\b": "The student column is on the Data page.",
}


def for_a_page(message: object) -> str:
    text = str(message)
    for flag, words in _FOR_FLAGS.items():
        text = re.sub(flag, words, text)
    return " ".join([text, *(place for advice, place in _PLACES.items() if re.search(advice, text))])
