"""The options of `release`."""

from coursework.cli.arguments.common import Commands, for_assignment


def add_commands(commands: Commands) -> None:
    release = for_assignment(
        commands,
        "release",
        "write the students' notebooks and the solutions",
        "It labels unlabelled cells from what they say, and saves that in the source. It refuses "
        "if the model solution loses marks or a secret would leak.",
        every=True,
    )
    release.add_argument(
        "--force",
        action="store_true",
        help="release although the model solution loses marks, a leak is suspected or there is "
        "no answer cell",
    )
