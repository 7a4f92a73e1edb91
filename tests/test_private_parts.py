"""The private parts of other libraries that we lean on. Each test fails when its part changes.

After a failure, mend the file that the test names before raising the bound in pyproject.toml.
"""

import inspect
import random
import subprocess
import sys
from array import array
from importlib.util import find_spec
from textwrap import dedent
from unittest.mock import Mock

import IPython
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from systems import needs_landlock

SHELL = """
import sys
from coursework.execution.job import Step
from coursework.execution.worker.shell import Shell, warm_shell
warm_shell()
shell = Shell.instance()
shell.run(Step(1, "print('printed')"))
shell.run(Step(2, "1 / 0"))
history = shell.history_manager
kept = [getattr(history, name, {}) for name in ("outputs", "exceptions")]
sys.__stdout__.write(repr(kept))
"""


def python(program):
    done = subprocess.run(
        [sys.executable, "-c", dedent(program)], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_ipython_keeps_no_second_copy_of_output_or_tracebacks():
    """worker/shell.py overrides `_tee` and `_format_exception_for_storage`."""
    kept = python(SHELL)
    assert "printed" not in kept
    assert "ZeroDivisionError" not in kept


def test_the_guard_names_every_method_through_which_ipython_runs_a_cell():
    """worker/guard.py restores these, `_run_cell` among them."""
    from coursework.execution.worker.guard import _METHODS

    guarded = set(_METHODS.split())
    assert all(hasattr(InteractiveShell, name) for name in guarded), IPython.__version__
    running = {name for name in vars(InteractiveShell) if name.lstrip("_").startswith("run_cell")}
    assert running - {"run_cell_magic"} <= guarded


def test_numpys_asserts_call_each_other_in_the_module_that_the_guard_restores():
    """worker/guard.py names `numpy.testing._private.utils`."""
    from coursework.execution.worker.guard import _PREFIXES

    home = inspect.unwrap(np.testing.assert_allclose).__globals__
    assert "assert_array_compare" in home
    assert home["__name__"] in _PREFIXES


def test_an_unseeded_generator_draws_from_the_workers_seed():
    """bridge/randomness.py replaces `numpy.random.bit_generator.randbits`."""
    program = """
        import numpy as np
        from coursework.execution.bridge.randomness import reseed
        for seed in (1, 1, 2):
            reseed(seed)
            print(np.random.default_rng().integers(1 << 60))
    """
    first, again, other = python(program).split()
    assert first == again != other


def test_ipython_shows_an_exceptions_own_traceback():
    """The assignments' visible checks set `_render_traceback_`, to show their message alone."""
    program = """
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config
        shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        shell.run_cell("e = AssertionError(); e._render_traceback_ = lambda: ['alone']; raise e")
    """
    assert python(program).strip() == "alone"


@needs_landlock
def test_multiprocessings_locks_work_without_names():
    """sandbox/semaphores.py replaces `_multiprocessing.SemLock`, and calls its `_rebuild`."""
    program = """
        import multiprocessing
        from coursework.execution.sandbox import semaphores
        semaphores.install()
        context = multiprocessing.get_context("fork")
        lock = context.Lock()
        child = context.Process(target=lock.acquire)
        child.start(), child.join()
        assert not lock.acquire(block=False)
        with context.Pool(1) as pool:
            assert pool.map(abs, [-1]) == [1]
            assert "/dev/shm" not in open("/proc/self/maps").read()
    """
    python(program)


def test_the_random_generators_states_are_where_the_bridge_reads_them():
    """bridge/randomness.py sees that a generator has moved by reading its memory."""
    from coursework.execution.bridge.randomness import _PYTHON_MEMORY, _numpy_bits

    for _ in range(2):
        *words, position = random.getstate()[1]
        assert _PYTHON_MEMORY.raw == array("I", [position, *words]).tobytes()
        _, words, position, *_ = np.random.get_state()
        assert _numpy_bits() == array("I", [*words, position]).tobytes()
        random.random(), np.random.rand()


def test_random_state_makes_its_generator_by_a_name_that_can_be_replaced(monkeypatch):
    """worker/opening.py replaces `numpy.random.mtrand._MT19937`."""
    from coursework.execution.worker.opening import _LegacyGenerators

    monkeypatch.setattr(np.random.mtrand, "_MT19937", generators := _LegacyGenerators())
    np.random.RandomState(), np.random.RandomState(3)
    assert [made.seed_seq is None for made in generators.made] == [False, True]


def test_matplotlib_lays_out_text_and_ticks_by_the_methods_that_are_remembered():
    """worker/drawing.py wraps `_get_layout` and `_update_ticks`. See test_figures.py too."""
    from coursework.execution.worker.drawing import _LAYOUTS, drawn

    figure = Figure()
    axis = figure.add_subplot(title="Title").xaxis
    axis.set_major_formatter(formatter := Mock(wraps=lambda value, position: "tick"))
    with drawn(figure):
        assert {"Title", "tick"} <= {text for _, text, *_ in _LAYOUTS}
        assert formatter.call_count == len(axis.get_majorticklocs())
    assert len(axis.majorTicks) == 1


def test_the_modules_that_come_with_pandas_are_there():
    """local.py has the fork server import `pandas.plotting._matplotlib`."""
    from coursework.execution.local import _WITH_PANDAS

    assert all(map(find_spec, _WITH_PANDAS))
