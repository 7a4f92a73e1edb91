"""Tests of the student's own classes, closures and iterators."""

from differential.source_code import join_lines
from differential.task import make_cell_task, make_function_task
from differential.values.value import draw_integers, draw_matrix


def make_container_class_task(rng):
    first, second = draw_integers(rng, 2)
    template = """
        class Solver:
            {}
            def push(self, item):
                self.items.append(item)
                return self
            def pop(self):
                return self.items.pop({})
            def __len__(self):
                return len(self.items)
            def __iter__(self):
                return iter(self.items)
    """
    initializer = "def __init__(self, items={}): self.items = {}"
    check = rng.choice(
        [
            f"assert stack.pop() == {second} and len(stack) == 1",
            f"assert not Solver() and list(stack) == [{first}, {second}]",
            f"assert stack.push(0) is stack and {first} in stack",
            "stack.items.clear()\nassert len(stack) == 0",
            "assert isinstance(stack, Solver)",
            "assert len(copy.deepcopy(stack).push(0)) == len(stack) + 1",
        ]
    )
    setup = f"stack = Solver()\nstack.push({first}).push({second})\nassert len(stack) == 2"
    return make_cell_task(
        *rng.choice([[setup, check], [join_lines(setup, check)]]),
        correct=[
            template.format(initializer.format("()", "list(items)"), ""),
            template.format(initializer.format("()", "collections.deque(items)"), ""),
            template.format(initializer.format("None", "items or []"), "-1"),
        ],
        incorrect=[
            template.format("items = []", ""),
            template.format(initializer.format("[]", "items"), ""),
            template.format(initializer.format("()", "list(items)"), "0"),
        ],
    )


def make_value_class_task(rng):
    """The test uses operators and protocols of the student's class."""
    a, b = draw_integers(rng, 2)
    point = f"Solver({a}, {b})"
    conditions = [
        f"{point} == {point} != Solver(0, 0)",
        f"len({{{point}, {point}}}) == 1",
        f"({point} + {point}).a == {2 * a}",
        f"repr({point}) == 'Solver(a={a}, b={b})'",
        f"{point} in [Solver(0, 0), {point}]",
        f"sum([{point}], Solver(1, 1)).b == {b + 1}",
        f"type({point} + {point}) is Solver",
        f"{point} != ({a}, {b})",
    ]
    addition = (
        "    def __add__(self, other):\n        return Solver(self.a + other.a, self.b + other.b)"
    )
    data_class = "@dataclasses.dataclass({})\nclass Solver:\n    a: int\n    b: int\n"
    named_tuple = "class Solver(collections.namedtuple('Base', 'a b')):\n"
    return make_cell_task(
        join_lines(*(f"assert {condition}" for condition in rng.sample(conditions, 3))),
        correct=[
            data_class.format(options) + addition
            for options in ["frozen=True", "unsafe_hash=True", "frozen=True, slots=True"]
        ],
        incorrect=[
            data_class.format("") + addition,
            data_class.format("eq=False") + addition,
            named_tuple + addition,
            named_tuple + "    pass",
        ],
    )


def make_estimator_task(rng):
    template = """
        class Solver:
            def fit(self, x):
                self.mean_ = {}
                return {}
            def transform(self, x):
                {}
    """
    check = rng.choice(
        [
            "np.testing.assert_allclose(model.mean_, data.mean(axis=0))",
            "np.testing.assert_allclose(model.transform(data + 1), data + 1 - data.mean(axis=0))",
            "np.testing.assert_allclose(model.transform(data), data - data.mean(axis=0))",
            "model.mean_[:] = 0\nnp.testing.assert_allclose(model.transform(data.copy()), data)",
            "assert not hasattr(Solver(), 'mean_') and list(vars(model)) == ['mean_']",
        ]
    )
    mean, centered = "x.mean(axis=0)", "return x - self.mean_"
    return make_cell_task(
        f"data = np.array({draw_matrix(rng)}, float)\nmodel = Solver().fit(data)\n{check}",
        correct=[
            template.format(mean, "self", centered),
            template.format("sum(x) / len(x)", "self", "return np.subtract(x, self.mean_)"),
        ],
        incorrect=[
            template.format(mean, "None", centered),
            template.format(mean, "self", f"return x - {mean}"),
            template.format(mean, "self", "x -= self.mean_; return x"),
            template.format("x.mean()", "self", centered),
        ],
    )


def make_subclass_task(rng):
    """The answer extends a provided class."""
    side = rng.randint(3, 99)
    provided = """
        class Provided:
            def __init__(self, name):
                self.name = name
            def describe(self):
                return f'{self.name}: {self.area()}'
    """
    template = """
        class Solver{}:
            def __init__(self, side):
                {}
                self.side = side
            def area(self):
                return self.side {} 2
    """
    conditions = [
        "isinstance(shape, Provided)",
        "issubclass(Solver, Provided)",
        f"shape.describe() == 'square: {side**2}'",
        f"Provided.describe(shape).endswith(' {side**2}')",
        "Solver.describe is Provided.describe",
    ]
    initializer = "super().__init__('square')"
    return make_cell_task(
        f"shape = Solver({side})\nassert " + " and ".join(rng.sample(conditions, 2)),
        correct=[
            template.format("(Provided)", initializer, "**"),
            template.format("(Provided)", "Provided.__init__(self, name='square')", "**"),
        ],
        incorrect=[
            template.format("", "self.name = 'square'", "**"),
            template.format("(Provided)", "pass", "**"),
            template.format("(Provided)", initializer, "*"),
        ],
        provided=provided,
    )


def make_closure_task(rng):
    start, step = draw_integers(rng, 2)
    test = f"""
        first, second = solve({start}), solve(0)
        assert [first({step}), second(1), first({step})] == {[start + step, 1, start + 2 * step]}
    """
    closure = "total = start\ndef add(x):\n    {}\n    total += x\n    return total\nreturn add"
    return make_function_task(
        rng,
        "start",
        test,
        correct=[
            closure.format("nonlocal total"),
            "items = [start]\nreturn lambda x: items.append(x) or sum(items)",
        ],
        incorrect=[
            closure.format("pass"),
            "global total\n" + closure.format("global total"),
            "functools.partial(operator.add, start)",
        ],
    )


def make_late_binding_task(rng):
    factors, number = draw_integers(rng), rng.randint(2, 9)
    return make_function_task(
        rng,
        "factors",
        f"assert [f({number}) for f in solve({factors})] == {[n * number for n in factors]}",
        correct=[
            "[lambda x, n=n: n * x for n in factors]",
            "[functools.partial(operator.mul, n) for n in factors]",
            "(lambda x: n * x for n in factors)",
            "[n.__mul__ for n in factors]",
        ],
        incorrect=["[lambda x: n * x for n in factors]", "[lambda x, n=n: n + x for n in factors]"],
    )


def make_decorator_task(rng):
    number = rng.randint(1, 999)
    condition = rng.choice(
        ["calls == [{0}]", "cached.__name__ == 'record'", "cached({0}) is cached({0})"]
    )
    test = f"""
        calls = []
        def record(n):
            calls.append(n)
            return [n]
        cached = solve(record)
        assert cached({number}) == cached({number}) == [{number}]
        assert {condition.format(number)}
    """
    wrapper = "results = {{}}\n{}\ndef wrapper(n):\n    {}\n    return results[n]\nreturn wrapper"
    lookup = "if n not in results: results[n] = f(n)"
    return make_function_task(
        rng,
        "f",
        test,
        correct=[wrapper.format("@functools.wraps(f)", lookup), "functools.lru_cache(f)"],
        incorrect=[
            wrapper.format("", lookup),
            wrapper.format("", "results.setdefault(n, f(n))"),
            "f",
        ],
    )


def make_lazy_iterator_task(rng):
    """The answer must consume no more of an iterator than it needs."""
    numbers = draw_integers(rng)
    source = rng.choice(["iter({})", "(n for n in {})", "map(int, {})", "iter(np.array({}))"])
    condition = rng.choice(
        [
            f"next(source) == {numbers[1]}",
            f"list(doubled) == {[2 * n for n in numbers[1:]]} and list(doubled) == []",
            "iter(doubled) is doubled",
            "inspect.isgenerator(doubled)",
        ]
    )
    test = f"""
        source = {source.format(numbers)}
        doubled = solve(source)
        assert next(iter(doubled)) == {2 * numbers[0]}
        assert {condition}
    """
    return make_function_task(
        rng,
        "x",
        test,
        correct=["for n in x:\n    yield 2 * n", "(n + n for n in x)", "map(lambda n: 2 * n, x)"],
        incorrect=["[2 * n for n in x]", "iter([2 * n for n in x])", "(2 * n for n in list(x))"],
    )


def make_linked_structure_task(rng):
    """The answer relinks nodes that the test created."""
    first, second = draw_integers(rng, 2)
    provided = """
        class Provided:
            def __init__(self, item, link=None):
                self.item, self.link = item, link
    """
    condition = rng.choice(
        [
            "actual is tail",
            "head.link is None",
            f"actual.link.item == {first} and not actual.link.link",
        ]
    )
    test = f"""
        tail = Provided({second})
        head = Provided({first}, tail)
        actual = solve(head)
        assert actual.item == {second} and {condition}
    """
    loop = "previous = None\nwhile node:\n    {}\nreturn previous"
    return make_function_task(
        rng,
        "node",
        test,
        correct=[
            loop.format("node.link, previous, node = previous, node, node.link"),
            "last = node.link\nlast.link, node.link = node, None\nreturn last",
        ],
        incorrect=[
            loop.format("previous, node = Provided(node.item, previous), node.link"),
            "node.link.link = node\nreturn node.link",
        ],
        provided=provided,
    )


GENERATORS = [
    make_container_class_task,
    make_value_class_task,
    make_estimator_task,
    make_subclass_task,
    make_closure_task,
    make_late_binding_task,
    make_decorator_task,
    make_lazy_iterator_task,
    make_linked_structure_task,
]
