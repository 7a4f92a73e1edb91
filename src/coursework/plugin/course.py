"""The course as a running nbgrader sees it, with its command-line options."""

from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from coursework.course.folder import Course


def course_of(config: Config, directory: CourseDirectory) -> Course:
    folders = directory.trait_values(config=True)
    return Course(Path.cwd(), Config({**config, "CourseDirectory": folders}))
