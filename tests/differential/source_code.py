"""Helpers that compose Python source code."""

import ast
import re
from textwrap import dedent, indent

import numpy as np

IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "mock": "from unittest import mock",
    "Decimal": "from decimal import Decimal",
    "Fraction": "from fractions import Fraction",
    "Path": "from pathlib import Path",
    **{name: f"from scipy import {name}" for name in ["optimize", "sparse", "stats"]},
    **{
        name: f"import {name}"
        for name in [
            *["array", "builtins", "collections", "contextlib", "copy", "dataclasses", "datetime"],
            *["decimal", "enum", "functools", "heapq", "inspect", "io", "itertools", "json"],
            *["logging", "math", "operator", "os", "pytest", "random", "re", "statistics", "sys"],
            *["tempfile", "unittest", "warnings", "weakref"],
        ]
    },
}
ATOMIC_NODES = (ast.Name, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.Dict)


def join_lines(*blocks):
    """Return the non-empty `blocks` of code, each dedented, as one block."""
    return "\n".join(dedent(block).strip("\n").rstrip() for block in blocks if block)


def parse_expression(source):
    """Return the syntax tree of `source`, or None if it is not a single expression."""
    try:
        return ast.parse(source, mode="eval").body
    except SyntaxError:
        return None


def substitute_names(template, **expressions):
    """Return `template` with each variable that is a key of `expressions` replaced by its value."""

    def get_replacement(match):
        expression = expressions[match[0]]
        is_atomic = isinstance(parse_expression(expression), ATOMIC_NODES)
        return expression if is_atomic else f"({expression})"

    return re.sub(rf"(?<![\w.'])({'|'.join(expressions)})(?![\w'])", get_replacement, template)


def define_function(parameters, body, name="solve"):
    """Return a `def` of `name`. If `body` is an expression, the function returns its value."""
    body = join_lines(body)
    statements = f"return {body}" if parse_expression(body) else body
    return f"def {name}({parameters}):\n{indent(statements, '    ')}"


def define_function_in_random_style(rng, parameters, body):
    """Return a cell that defines `solve` as `define_function` does, in a style chosen by `rng`."""
    body = join_lines(body)
    function = define_function(parameters, body)
    helper = define_function(parameters, body, "helper")
    forwarder = define_function("*args, **kwargs", "helper(*args, **kwargs)")
    styles = [
        *[function] * 6,
        function.replace(":\n", ':\n    """My solution."""\n', 1),
        join_lines(helper, forwarder),
        join_lines(helper, "solve = helper"),
    ]
    if parse_expression(body):
        styles += [
            f"solve = lambda {parameters}: {body}",
            define_function(parameters, f"output = {body}\nreturn output"),
            define_function(parameters, f"print('running')\nreturn {body}"),
        ]
    return rng.choice(styles)


def convert_to_literal(expression):
    """Return the value of `expression` as a literal, or `expression` if it has none."""
    namespace = {}
    exec(join_lines(*find_imports(expression)), namespace)
    value = eval(expression, namespace)
    is_array = type(value) is np.ndarray
    literal = repr(value.tolist() if is_array else value)
    try:
        ast.literal_eval(literal)
    except (ValueError, SyntaxError):
        return expression
    return f"np.array({literal})" if is_array else literal


def find_imports(source):
    """Return the import statements for the keys of `IMPORTS` that `source` uses."""
    return [
        statement
        for name, statement in IMPORTS.items()
        if re.search(rf"(?<![\w.]){name}{'[.(),]' if name[0].isupper() else '[.,]'}", source)
    ]
