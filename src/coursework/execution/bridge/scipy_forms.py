"""SciPy's sparse matrices, which cross by value. This is imported only when one does."""

from typing import Any

from scipy import sparse

from coursework.execution.bridge.forms import Form

_LAYOUTS = ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")


def _parts(matrix: Any) -> list[Any]:
    entries = matrix.tocoo()
    return [matrix.shape, entries.data, entries.row, entries.col]


def _update_matrix(old: Any, new: Any) -> None:
    """Give `old` the shape and entries of `new`. SciPy has no public method for that."""
    vars(old).clear()
    vars(old).update(vars(new))


def _form(layout: str, family: str) -> Form:
    def build(shape: tuple[int, int], data: Any, rows: Any, columns: Any) -> Any:
        # This constructor checks the positions, which SciPy's compiled code then trusts.
        entries = getattr(sparse, f"coo_{family}")((data, (rows, columns)), shape, copy=True)
        return entries.asformat(layout)

    name = f"{layout}_{family}"
    return Form(f"scipy.sparse.{name}", getattr(sparse, name), _parts, build, _update_matrix)


FORMS = [_form(layout, family) for layout in _LAYOUTS for family in ("matrix", "array")]
