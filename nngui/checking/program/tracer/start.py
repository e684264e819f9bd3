"""`python start.py FOLDER` runs the tracer, under an interpreter that need not have nngui."""

import json
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path


def _refuse(folder: Path, what: str) -> None:
    remedy = "Choose a Python from 3.9 on that has NumPy."
    empty: dict[str, object] = {
        "cause": None,
        "fault": None,
        "last_right": None,
        "blocks": [],
        "marks": [],
    }
    answer = {"verdict": "error", "summary": what, "diagnosis": remedy, **empty}
    (folder / "so-far").write_text(json.dumps(answer))


def _start(folder: Path) -> None:
    """As a package of another name, so that nothing else of nngui's can be imported by mistake."""
    here = Path(__file__).parent
    sys.path[:] = [each for each in sys.path if Path(each) != here]
    if sys.version_info < (3, 9):  # noqa: UP036
        _refuse(folder, f"{sys.executable} is too old.")
    elif find_spec("numpy") is None:
        _refuse(folder, f"{sys.executable} does not have NumPy.")
    else:
        spec = spec_from_file_location("_nngui_tracer", here / "__init__.py")
        assert spec is not None
        sys.modules[spec.name] = module_from_spec(spec)
        import_module(f"{spec.name}.main").main(folder)


if __name__ == "__main__":
    _start(Path(sys.argv[1]))
