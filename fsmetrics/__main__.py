"""The entry point of the `fsmetrics` command."""

import gc
import os
import sys

from fsmetrics.execution.workers import ONE_THREAD


def main() -> None:
    os.environ.update(ONE_THREAD)  # the cores are shared out by --jobs, and idle BLAS threads spin
    gc.set_threshold(50_000)  # imports make many objects, and keep them all
    try:
        from fsmetrics import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # or Python would search every object for cycles on its way out


if __name__ == "__main__":
    main()
