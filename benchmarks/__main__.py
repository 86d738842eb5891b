"""Each benchmark measures the product beside its baseline, and fails if it is short of its target."""

import argparse
import importlib
import sys

NAMES = [
    "export",
    "transcode",
    "player",
    "filter",
    "coverage",
    "evaluate",
    "loader",
    "validation",
    "server",
    "features",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("--quick", action="store_true", help="a tiny input, to check that it runs")
    parser.add_argument("--size", choices=["small", "large"], help="of `features`: run only this one")
    arguments = parser.parse_args()
    if arguments.size and (arguments.quick or arguments.name != "features"):
        parser.error("--size is only for `features`, and does not go with --quick")
    options = {"size": arguments.size} if arguments.size else {}
    benchmark = importlib.import_module(f"benchmarks.{arguments.name}")
    sys.exit(0 if benchmark.run(arguments.quick, **options) else 1)
