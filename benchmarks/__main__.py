"""Run benchmarks. Each module here with a `run(quick)` function is one."""

import argparse
import compileall
import pkgutil
from importlib import import_module

import benchmarks
from app.system import limit_blas_threads
from benchmarks.harness import ROOT

NOT_BENCHMARKS = {
    "__main__",
    "close_tables",
    "cox",
    "discrete_networks",
    "gcm",
    "harness",
    "inputs",
    "known",
    "logit",
    "screenshots",
}


def main() -> None:
    limit_blas_threads()
    found = {module.name for module in pkgutil.iter_modules(benchmarks.__path__)}
    names = sorted(found - NOT_BENCHMARKS)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--quick", action="store_true", help="fewer and smaller cases")
    options = parser.parse_args()
    # As pip does on installing. Otherwise every new process might compile the source again.
    for package in "app", "core", "agfn":
        compileall.compile_dir(ROOT / package, quiet=1)
    for name in options.names or names:
        print(f"\n## {name}")
        import_module(f"benchmarks.{name}").run(options.quick)


if __name__ == "__main__":
    main()
