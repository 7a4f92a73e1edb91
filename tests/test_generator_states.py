"""A generator's state is recognised after any draws, and not after it has been set."""

import random
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursework.execution.bridge.generator_states import (
    get_generator_state,
    is_reachable,
    is_same_state,
)

FACTORIES = [
    random.Random,
    np.random.RandomState,
    *(
        lambda seed, name=name: np.random.Generator(getattr(np.random, name)(seed))
        for name in ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
    ),
]


def draw_numbers(generator, distribution, count):
    if distribution == "shuffle":
        generator.shuffle(list(range(count)))
    elif isinstance(generator, random.Random):
        for _ in range(count):
            generator.gauss(0, 1) if distribution == "normal" else generator.random()
    else:
        getattr(generator, distribution)(size=count)


draws = st.lists(
    st.tuples(st.sampled_from(["normal", "random", "shuffle"]), st.integers(0, 700)), max_size=3
)


@settings(max_examples=150)
@given(st.sampled_from(FACTORIES), st.integers(0, 99), draws, draws)
def test_a_state_after_draws_is_reachable(create_generator, seed, earlier_draws, later_draws):
    generator = create_generator(seed)
    for draw in earlier_draws:
        draw_numbers(generator, *draw)
    start, twin = get_generator_state(generator), deepcopy(generator)
    for draw in later_draws:
        draw_numbers(generator, *draw)
    assert is_reachable(start, get_generator_state(generator))
    assert is_same_state(start, get_generator_state(twin))


@pytest.mark.parametrize("create_generator", FACTORIES)
def test_a_reseeded_or_rewound_state_is_not_reachable(create_generator):
    generator = create_generator(1)
    initial = get_generator_state(generator)
    draw_numbers(generator, "random", 3)
    start = get_generator_state(generator)
    assert not is_reachable(start, initial) and not is_same_state(start, initial)
    assert not is_reachable(start, get_generator_state(create_generator(2)))


@pytest.mark.parametrize(
    ("create_generator", "chosen_cache"),
    [
        (np.random.RandomState, {"has_gauss": 1, "gauss": 0.0}),
        (np.random.default_rng, {"has_uint32": 1, "uinteger": 0}),
    ],
)
def test_a_chosen_cached_draw_is_not_reachable(create_generator, chosen_cache):
    generator = create_generator(1)
    start = get_generator_state(generator)
    draw_numbers(generator, "normal", 50)
    assert not is_reachable(start, get_generator_state(generator) | chosen_cache)


def test_a_state_that_only_starts_like_a_reachable_one_is_not_reachable():
    start, target = (get_generator_state(np.random.RandomState(1)) for _ in range(2))
    start["state"]["pos"] = target["state"]["pos"] = 0
    target["state"]["key"][1:] = 0
    assert not is_reachable(start, target)
