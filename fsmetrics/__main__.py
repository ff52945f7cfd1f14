"""The entry point of the `fsmetrics` command."""

import gc
import os
import sys


def main() -> None:
    # Idle BLAS threads would spin for a tenth of a second at a time, on cores that the workers need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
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
