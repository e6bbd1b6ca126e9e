"""Runs the named areas' benchmarks, or all of them, each in a process of its own."""

import argparse
import pkgutil
import subprocess
import sys
from pathlib import Path

from benchmarks.support.timing import reference_time

FOLDER = Path(__file__).parent


def main() -> int:
    modules = pkgutil.iter_modules([str(FOLDER)])
    known = [module.name for module in modules if not module.ispkg and not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(known))
    areas = parser.parse_args().areas or known
    if unknown := [area for area in areas if area not in known]:
        parser.error(f"no benchmark for {', '.join(unknown)}; choose from {', '.join(known)}")

    failed = []
    for area in areas:
        print(f"\n# {area}\n\nThe reference loop takes {1000 * reference_time():.1f} ms.\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{area}"], cwd=FOLDER.parent).returncode:
            failed.append(area)
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
