"""The description of a generated value, and random literals to build values from."""

from collections.abc import Sequence
from dataclasses import dataclass

from differential.source_code import substitute_names

WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "Owl", "yak", "émeu", "猫"]


@dataclass(frozen=True)
class Value:
    """Source code that creates a value, and templates in which the variable `x` stands for it."""

    expression: str
    # A statement that raises unless `actual` equals `expected`.
    comparison: str
    # Expressions that describe one property of `x` with a built-in value.
    probes: Sequence[str]
    # Expressions that equal `x`, and that `mutation` does not affect.
    copies: Sequence[str]
    # Expressions that resemble `x`, but may differ in type, precision or metadata.
    conversions: Sequence[str]
    # A statement that changes `x` in place, or None for an immutable value.
    mutation: str | None = None
    # Expressions that may share mutable data with `x`.
    aliases: Sequence[str] = ("x",)
    # Class definitions that `expression` needs.
    provided: str = ""

    def assert_equal(self, actual, expected=None):
        """Return a statement that compares `actual` with `expected`, by default a new instance."""
        expected = expected or self.expression
        return substitute_names(self.comparison, actual=actual, expected=expected)

    def mutate(self, target):
        """Return a statement that changes the expression `target` in place."""
        return substitute_names(self.mutation, x=target)

    def list_copies(self, target):
        return [substitute_names(template, x=target) for template in self.copies]

    def list_aliases(self, target):
        return [substitute_names(template, x=target) for template in self.aliases]


def draw_integers(rng, count=None):
    """Return `count` distinct positive integers, neither ascending nor descending if over 2."""
    integers = sorted(rng.sample(range(1, 100), count or rng.randint(4, 7)))
    tail = integers[:1] + integers[2:]
    rng.shuffle(tail)
    return integers[1:2] + tail


def draw_floats(rng, count=None):
    return [round(integer / 7 - 3, 3) for integer in draw_integers(rng, count)]


def draw_words(rng, count=None):
    return rng.sample(WORDS, count or rng.randint(3, 6))


def draw_matrix(rng, row_count=3, column_count=3):
    return [draw_integers(rng, column_count) for _ in range(row_count)]


def draw_date(rng):
    return f"{rng.randint(1990, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
