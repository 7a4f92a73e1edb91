"""An IPython shell that behaves as Jupyter's kernel does, without the sockets and threads."""

import ast
import asyncio
import builtins
import getpass
import io
import signal
import subprocess
import sys
import traceback
import warnings
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import IPython
import matplotlib.pyplot as plt
from IPython.core import page
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure
from traitlets.config import Config

from coursework.execution.job import CellRun, Step
from coursework.execution.worker.cell_magics import unwrap_cell_magics
from coursework.execution.worker.compiling import Compiler, Transformers, cell_name
from coursework.execution.worker.failures import Failures, separately
from coursework.execution.worker.figures import measure_common_labels, to_png
from coursework.execution.worker.outputs import Outputs, Stream

_INLINE = "module://matplotlib_inline.backend_inline"
_MACHINERY = (str(Path(IPython.__file__).parent), str(Path(__file__).parents[2]))
_MOST_FAILURES = 20  # statements in one cell
_Value = TypeVar("_Value")
_WARM_UP = """
%matplotlib inline
import numpy as np, numpy.testing, numpy.polynomial, matplotlib.pyplot as plt, unittest.mock
import coursework.checks
x = np.random.default_rng(0).random(9)
np.testing.assert_array_almost_equal(np.linalg.lstsq(np.eye(9), x, rcond=None)[0], x)
repr(np.unique(x))
plt.scatter(x, x, label="a"), plt.plot(x, x, "o--"), plt.bar(x, x), plt.xlabel("x"), plt.legend()
plt.show()
"""


class _DisplayHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        Shell.outputs.show(format_dict, result=True)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *arguments: Any, **options: Any) -> None:
        Shell.outputs.show(data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.outputs.clear()


class Shell(InteractiveShell):
    outputs = Outputs()
    compile: Compiler
    failures = Failures()
    loop: asyncio.AbstractEventLoop | None = None
    _carry_on = False

    def start_loop(self) -> None:
        """Give this process an event loop of its own, which a fork must not share."""
        self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        self.loop_runner = self._run_coroutine

    def close_loop(self) -> None:
        if self.loop:
            self.loop.close()

    def in_loop(self, function: Callable[[], _Value]) -> _Value:
        """Call a function while the event loop is running, as it always is in Jupyter."""

        async def call() -> _Value:
            return function()

        return self._run_coroutine(call()) if self.loop else function()

    def _run_coroutine(self, coroutine: Awaitable[_Value]) -> _Value:
        """Run `coroutine` to its end, and keep the context variables that it has set.

        A task has its own copy of them, and `np.seterr` and `decimal.setcontext` set one each.
        """
        variables: dict[ContextVar[Any], Any] = {}

        async def run() -> _Value:
            try:
                return await coroutine
            finally:
                variables.update(copy_context())

        assert self.loop
        try:
            return self.loop.run_until_complete(run())
        finally:
            for variable, value in variables.items():
                variable.set(value)

    def prepare(self, step: Step) -> None:
        """Compile a cell that this process's forks will run."""
        with suppress(Exception):
            self.compile.prepare(self.transform_cell(step.source), cell_name(step.number))

    def run(self, step: Step) -> CellRun:
        """Run one cell."""
        self.outputs.start(step.by_student, step.figures)
        self.compile.name, self._carry_on = cell_name(step.number), step.carry_on
        self.compile.use_prepared = not self.ast_transformers  # They change a tree in place.
        self.outputs.notebook_code += step.source
        if step.by_student:
            self.outputs.students_cells.add(self.compile.name)
            self.outputs.answer_cells.update([self.compile.name] if step.carry_on else [])
        unwrapped = unwrap_cell_magics(step.source, self.user_ns)
        try:
            with (
                interruptible(),
                unwrapped if step.carry_on else nullcontext(step.source) as source,
            ):
                run_cell = partial(self.run_cell, source, store_history=True)
                result = run_cell() if self._awaits(source) else self.in_loop(run_cell)
            failure = result.error_before_exec or result.error_in_exec
        except KeyboardInterrupt as interrupt:
            failure = interrupt
        if failure is not None and not self.outputs.run.failed:  # Someone silenced the traceback.
            self.outputs.error(type(failure).__name__, "", [])
        if self.loop:  # Only a worker has files in the place of its standard streams.
            self.outputs.collect_direct()
        return self.outputs.run

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython would compile every cell once more to find out."""
        return _may_await(raw_cell) and bool(super().should_run_async(raw_cell, **options))

    def _awaits(self, source: str) -> bool:
        """Whether IPython will start the event loop itself, for an `await` in this cell."""
        with suppress(Exception):  # Running the cell reports that.
            if _may_await(source):
                return self.should_run_async(source, transformed_cell=self.transform_cell(source))
        return False

    async def run_ast_nodes(  # type: ignore[override]
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        **more: Any,
    ) -> bool:
        """Run a cell's statements. With `carry_on`, one that fails does not end the cell."""
        carry_on, self._carry_on = self._carry_on, False
        if not carry_on:
            return bool(await super().run_ast_nodes(nodelist, cell_name, interactivity, **more))
        statements, failed = list(separately(nodelist)), 0
        self.failures.start_cell()
        for statement in statements:
            if self.failures.rule_out(statement):
                continue
            shown = interactivity if statement is statements[-1] else "none"
            if await super().run_ast_nodes([statement], cell_name, shown, **more):
                failed += 1
                if not self.failures.may_go_on(statement) or failed >= _MOST_FAILURES:
                    break
        return bool(failed)

    def showtraceback(self, exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        """Record the error with Python's plain traceback, which is far quicker than IPython's."""
        kind, error, trace = exc_tuple or sys.exc_info()
        if kind is None or error is None:
            return
        report = traceback.TracebackException(kind, error, trace, limit=-50, lookup_lines=False)
        report.stack[:] = [f for f in report.stack if not f.filename.startswith(_MACHINERY)]
        lines = [part.rstrip("\n") for part in report.format(chain=False)]
        self.outputs.error(
            kind.__name__, str(report), lines, self.failures.note(error, str(report))
        )

    def showsyntaxerror(self, *arguments: Any, **options: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def system(self, cmd: str) -> None:
        """`!command`, through a pipe. IPython's own way needs a terminal."""
        command = self.var_expand(cmd, depth=1)
        with subprocess.Popen(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            assert process.stdout
            text = io.TextIOWrapper(process.stdout, errors="replace")
            while chunk := text.readline(1 << 16):
                sys.stdout.write(chunk)
        self.user_ns["_exit_code"] = process.returncode

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Whichever backend `%matplotlib` names, figures can only go into the notebook."""
        plt.switch_backend(_INLINE)
        plt.ion()
        plt.uninstall_repl_displayhook()  # It would draw each figure once more before it is shown.
        return None, "inline"

    def draw_unshown(self) -> None:
        """A test may read what only drawing works out, such as the colours of a scatter plot."""
        # Not through pyplot, whose functions a test may have replaced.
        for manager in () if self.outputs.figures else Gcf.get_all_fig_managers():
            to_png(manager.canvas.figure)

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def _format_exception_for_storage(self, *arguments: Any, **options: Any) -> Any:
        """IPython 9 would spend 20 ms on a second traceback, for a history that nobody reads."""
        return {}

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython 9 would keep a second, unlimited copy of all that is printed."""
        return nullcontext()


@contextmanager
def interruptible() -> Iterator[None]:
    """Only running code can be interrupted, so a late interrupt cannot break a message in two."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def warm_shell() -> None:
    """Make the shell, and use everything once so that no fork pays for a first use."""
    config = Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}})
    shell = Shell.instance(
        config=config,
        compiler_class=Compiler,
        input_transformer_manager=Transformers(),
        displayhook_class=_DisplayHook,
        display_pub_class=_Publisher,
    )
    shell.set_hook("show_in_pager", page.as_hook(page.display_page), 99)
    for installer in ("pip", "conda", "mamba", "uv"):
        shell.register_magic_function(_no_installs, "line", installer)
    builtins.input = getpass.getpass = _no_input
    warnings.showwarning = _show_warning
    warnings.filterwarnings("ignore", "To exit: use")
    sys.stdout, sys.stderr = Stream("stdout", shell.outputs), Stream("stderr", shell.outputs)

    shell.events.register("post_execute", shell.draw_unshown)
    shell.enable_matplotlib()
    assert shell.display_formatter
    formatter = shell.display_formatter.formatters["image/png"]
    formatter.for_type(Figure, lambda figure: to_png(figure) if shell.outputs.figures else None)
    if (run := shell.run(Step(0, _WARM_UP))).failed:
        raise RuntimeError(run.outcome.message)
    shell.reset()
    measure_common_labels()


def _may_await(source: str) -> bool:
    return "await" in source or "async" in source


def _no_input(*arguments: object, **options: object) -> NoReturn:
    raise StdinNotImplementedError("nobody is there to type an answer while a notebook is graded")


def _no_installs(line: str) -> None:
    print("Nothing is installed while a notebook is graded.")


def _show_warning(
    message: Any, category: Any, filename: str, lineno: int, file: Any = None, line: Any = None
) -> None:
    """Show a warning without counting it as a complaint, or quoting a line that may be hidden."""
    Shell.outputs.write("stderr", warnings.formatwarning(message, category, filename, lineno, ""))
