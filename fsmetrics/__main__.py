"""The entry point of the `fsmetrics` command."""

import gc
import sys


def main() -> None:
    try:
        from fsmetrics import cli

        cli.get_ready()  # takes a second, in which Ctrl-C should be as quiet as later on
    except KeyboardInterrupt:
        sys.exit(130)
    try:
        cli.main()
    finally:
        gc.freeze()  # or Python would search every object for cycles on its way out


if __name__ == "__main__":
    main()
