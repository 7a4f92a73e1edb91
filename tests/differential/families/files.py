"""Tests that exchange data with the answer through files."""

from textwrap import indent

from differential.task import make_function_task
from differential.values.value import draw_integers


def draw_path_scope(rng, block):
    """Return `block` with `path` bound to a new file in a temporary or the working directory."""
    name = f"numbers{rng.randrange(10**6)}.txt"
    return rng.choice(
        [
            "with tempfile.TemporaryDirectory() as directory:\n"
            + indent(f"path = Path(directory) / '{name}'\n{block}", "    "),
            f"path = Path(tempfile.mkdtemp()) / '{name}'\n{block}",
            f"path = Path('{name}')\n{block}",
        ]
    )


def make_file_reader_task(rng):
    numbers, argument = draw_integers(rng), rng.choice(["path", "str(path)"])
    text = "\n".join(map(str, numbers))
    block = f"path.write_text({text!r})\nassert list(solve({argument})) == {numbers}"
    return make_function_task(
        rng,
        "path",
        draw_path_scope(rng, block),
        correct=[
            "with open(path) as file:\n    return [int(line) for line in file]",
            "map(int, Path(path).read_text().split())",
            "np.loadtxt(path)",
        ],
        incorrect=[
            "open(path).readlines()",
            "with open(path) as file:\n    return (int(line) for line in file)",
            "np.loadtxt(path, skiprows=1)",
        ],
    )


def make_file_writer_task(rng):
    numbers = draw_integers(rng)
    block = (
        f"solve([0], path)\nsolve({numbers}, path)\n"
        f"assert path.read_text().split() == {list(map(str, numbers))}"
    )
    writer = "with open(path, '{}') as file:\n    print(*x, file=file)"
    return make_function_task(
        rng,
        "x, path",
        draw_path_scope(rng, block),
        correct=[writer.format("w"), "np.savetxt(path, x, fmt='%d')"],
        incorrect=[writer.format("a"), writer.format("x"), "Path(path).write_text(str(x))"],
    )


def make_file_existence_task(rng):
    block = "assert not solve(path)\npath.touch()\nassert solve(path)\npath.unlink()"
    return make_function_task(
        rng,
        "path",
        draw_path_scope(rng, block),
        correct=["path.is_file()", "os.path.exists(path)", "any(path.parent.glob(path.name))"],
        incorrect=["path.exists", "path.parent.exists()", "path.is_dir()"],
    )


def make_open_stream_task(rng):
    """The answer must consume one line of a stream, and leave it open."""
    first, second = draw_integers(rng, 2)
    stream = rng.choice(["io.StringIO()", "tempfile.TemporaryFile('w+')"])
    test = f"""
        with {stream} as stream:
            stream.write('{first}\\n{second}\\n')
            stream.seek(0)
            assert solve(stream) == {first}
            assert stream.read() == '{second}\\n'
    """
    return make_function_task(
        rng,
        "file",
        test,
        correct=["int(file.readline())", "int(next(file))", "json.loads(file.readline())"],
        incorrect=["int(file.readlines()[0])", "with file:\n    return int(file.readline())"],
    )


GENERATORS = [
    make_file_reader_task,
    make_file_writer_task,
    make_file_existence_task,
    make_open_stream_task,
]
