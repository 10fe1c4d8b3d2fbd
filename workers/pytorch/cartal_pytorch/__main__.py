"""The command line of the PyTorch worker."""

import argparse
import functools
import os
import shutil
import signal
import socket
import sys
import threading
from pathlib import Path

from cartal import CartalError, Client


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="cartal-pytorch",
        description="Trains networks for a cartal service's rounds and maps.",
        epilog="CARTAL_TOKEN, CARTAL_SERVER_KEY and CARTAL_CURVE_KEY work as they do for cartal.",
    )
    parser.add_argument(
        "--connect", metavar="ENDPOINT", help="the server (default: the stack of `cartal up`)"
    )
    parser.add_argument(
        "--name", default=f"{socket.gethostname()}-pytorch", help="how `cartal workers` lists it"
    )
    parser.add_argument(
        "--device",
        default=os.environ.get("CARTAL_DEVICE"),
        help="such as cpu or cuda:1 (default: $CARTAL_DEVICE, else a GPU if there is one)",
    )
    parser.add_argument("--private", type=Path, help=argparse.SUPPRESS)
    return parser.parse_args()


def _end_with_parent(folder: Path) -> None:
    """Clears up after a command that was killed, which closes this process's stdin."""
    os.read(sys.stdin.fileno(), 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def main() -> None:
    options = _parse()
    if options.private:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=_end_with_parent, args=[options.private], daemon=True).start()
        for name in ("CARTAL_TOKEN", "CARTAL_SERVER_KEY", "CARTAL_CURVE_KEY"):
            os.environ.pop(name, None)
    else:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if "CARTAL_THREADS" in os.environ:
        os.environ.setdefault("OMP_NUM_THREADS", os.environ["CARTAL_THREADS"])

    # Imported late: PyTorch takes seconds to load, and reads the variables above as it does.
    from .jobs import Jobs
    from .worker import Worker

    # A command answers a poll only when it has a job, however long that takes.
    connect = functools.partial(Client, options.connect, timeout=None if options.private else 30)
    try:
        Worker(connect, options.name, Jobs(options.device, options.private)).run()
    except KeyboardInterrupt:
        pass
    except (CartalError, RuntimeError) as error:
        sys.exit(f"cartal-pytorch: {error}")


if __name__ == "__main__":
    main()
