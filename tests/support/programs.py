import os
import shutil

import pytest


def find_program(*names):
    """Without one the test is skipped, or in CI fails."""
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"This test needs one of {', '.join(names)} on PATH.")
    return program
