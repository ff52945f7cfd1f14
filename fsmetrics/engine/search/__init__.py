"""Search strategies. A new one is a file with one generator, and an entry here."""

from fsmetrics.engine.search.forward import FORWARD

STRATEGIES = {"forward": FORWARD}
