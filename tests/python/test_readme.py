import re
from pathlib import Path

import numpy as np
import optotype
import pytest
from frames import opened

README = Path(__file__).parents[2] / "README.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", README.read_text(), re.DOTALL)


@pytest.mark.parametrize("held_as", [bytes, opened, lambda png: np.asarray(opened(png))])
def test_the_readmes_python_runs_on_each_kind_of_screenshot_that_it_names(held_as):
    names = {"optotype": optotype, "screenshot": held_as(optotype.render("1280x800@2").bytes), "x": 512, "y": 320}
    exec("\n".join(EXAMPLES), names)  # noqa: S102
    assert opened(names["small"].bytes).size == (1024, 640)
