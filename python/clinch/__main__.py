"""The `clinch` command, which `python -m clinch` runs too."""

import signal
import sys

from . import _native


def main() -> int:
    # The command and its children get the signals as if no interpreter had started.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # `-P` keeps the working directory out of the search for the package.
    return _native.command(["clinch", *sys.argv[1:]], [sys.executable, "-P", "-m", "clinch"])


if __name__ == "__main__":
    sys.exit(main())
