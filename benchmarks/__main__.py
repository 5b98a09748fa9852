"""`python -m benchmarks [SUITE ...]` runs the named suites, or all of them.

A suite is a module `suite_NAME.py` with a `run()` that calls `harness.race`.
"""

import compileall
import sys
from importlib import import_module
from pathlib import Path

import termwise


def main():
    known = sorted(
        path.stem.removeprefix("suite_") for path in Path(__file__).parent.glob("suite_*")
    )
    chosen = sys.argv[1:] or known
    if unknown := set(chosen) - set(known):
        sys.exit(f"No suite {', '.join(sorted(unknown))}. Choose from: {', '.join(known)}")
    # An installed package has its bytecode, as the peers do; a checkout may lack it.
    compileall.compile_dir(termwise.__path__[0], quiet=1)
    for name in chosen:
        print(f"\n## {name}\n\n| Task | termwise | Peer | Ratio |\n| --- | --- | --- | --- |")
        import_module(f"benchmarks.suite_{name}").run()


if __name__ == "__main__":
    main()
