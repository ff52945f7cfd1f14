"""Search strategies. A new one is a file with one generator, and an entry here."""

from fsmetrics.engine.search.backward import BACKWARD
from fsmetrics.engine.search.floating import FLOATING
from fsmetrics.engine.search.forward import FORWARD

STRATEGIES = {"forward": FORWARD, "floating": FLOATING, "backward": BACKWARD}
