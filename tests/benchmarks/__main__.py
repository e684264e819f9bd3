"""Run the benchmarks named, or all but `endurance`: make bench ARGS="speed window"."""

import os
import subprocess
import sys

NAMES = ("speed", "defaults", "checking", "programs", "loading", "window", "waiting", "scaling")

# NumPy is left to choose its own BLAS kernel, and each benchmark has a process of its own.
environment = {
    name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")
}
if sys.platform == "linux" and not environment.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
    print("There is no display, so the window is timed offscreen.")
    environment["QT_QPA_PLATFORM"] = "offscreen"
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    code = f"from tests.benchmarks.{name} import main; main()"
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
