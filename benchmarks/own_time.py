"""Print the processor seconds that a graded class's cells and figures take, with no grader.

They run one after another in a single warm shell: no fork, no confinement and no records.
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}

from coursework.execution.job import Step
from coursework.execution.worker.shell import Shell, warm_shell

paths = list(Path("autograded").resolve().glob("*/*/*.ipynb"))
warm_shell()
shell, seconds = Shell.instance(), 0.0
for path in paths:
    cells = json.loads(path.read_bytes())["cells"]
    os.chdir(path.parent)  # The assignment's data is there.
    started = time.process_time()
    for number, cell in enumerate(cells):
        if cell["cell_type"] == "code":
            shell.run(Step(number, cell["source"]))
    seconds += time.process_time() - started
    shell.reset()
print(seconds, file=sys.__stdout__)
