"""Run the benchmark on two cores, in a compiled environment."""

import compileall
import os
import platform
import sys
import sysconfig
from argparse import ArgumentParser
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import coursework
from benchmarks import cluster, marking
from benchmarks.ratios import compare
from benchmarks.timings import time_authoring, time_classes

PARTS = ("ratios", "classes", "authoring", "marking", "cluster")

parser = ArgumentParser(prog="make benchmark ARGS=", description=__doc__)
parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
parser.add_argument("--assignments", nargs="+", default=(), help="of the ratios")
parser.add_argument("--notebooks", nargs="+", default=(), help="other courses' source notebooks")
parser.add_argument("--students", type=int, default=100)
parser.add_argument("--large", type=int, default=1000)
arguments = parser.parse_args()

sys.stdout.reconfigure(line_buffering=True)
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
for folder in (sysconfig.get_path("purelib"), Path(coursework.__file__).parent):
    compileall.compile_dir(folder, quiet=2)
libraries = ", ".join(f"{name} {version(name)}" for name in ("nbgrader", "numpy", "matplotlib"))
print(f"{platform.machine()}, two cores, Python {platform.python_version()}, {libraries}\n")

agreed = True
with TemporaryDirectory() as scratch:
    if "ratios" in arguments.only:
        agreed = compare(
            Path(scratch), arguments.students, arguments.assignments, arguments.notebooks
        )
    if "classes" in arguments.only:
        time_classes(Path(scratch), arguments.students, arguments.large)
    if "authoring" in arguments.only:
        time_authoring(Path(scratch))
    if "marking" in arguments.only:
        marking.run(Path(scratch), arguments.large)
    if "cluster" in arguments.only:
        cluster.run(Path(scratch))
sys.exit(0 if agreed else "The marks differ from stock nbgrader's.")
