"""Task generators by family. Each takes a `random.Random` and returns a `Task`."""

from differential.families import (
    aliasing,
    exceptions,
    files,
    mutation,
    namespaces,
    objects,
    plain,
    process_state,
)

GENERATORS_BY_FAMILY = {
    "plain": plain.GENERATORS,
    "mutation": mutation.GENERATORS,
    "aliasing": aliasing.GENERATORS,
    "process state": process_state.GENERATORS + namespaces.GENERATORS + files.GENERATORS,
    "exceptions": exceptions.GENERATORS,
    "objects": objects.GENERATORS,
}
