"""Keeping some names of two workers' namespaces the same, as if they were one notebook."""

from collections.abc import Iterable
from typing import Any, Literal

from coursework.execution.bridge.codec import digest, is_changeable, update

ABSENT: Any = object()
Change = tuple[Literal["set", "delete", "update"], str, Any]


class SharedNames:
    """Remembers the values that both sides last agreed on, and finds what has changed since."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.agreed: dict[str, Any] = {}
        self._digests: dict[str, int | None] = {}

    def start(self, names: Iterable[str], with_contents: Iterable[str]) -> None:
        """Follow what these names are bound to, and for some of them the contents too."""
        self._digests = dict.fromkeys(with_contents)
        self.agreed = {}
        for name in {*names, *self._digests}:
            self.mark_agreed(name)

    def rebound(self, names: Iterable[str]) -> list[Change]:
        """The changes for those of these names that have been set or deleted."""
        changes: list[Change] = []
        for name in names:
            if (value := self.namespace.get(name, ABSENT)) is not self.agreed[name]:
                changes.append(("delete", name, None) if value is ABSENT else ("set", name, value))
                self.mark_agreed(name)
        return changes

    def updated(self, names: Iterable[str]) -> list[Change]:
        """The changes for those of these names whose objects have been changed in place."""
        changes: list[Change] = []
        for name in names:
            value, before = self.agreed[name], self._digests.get(name)
            if before is not None and (now := digest(value)) != before:
                changes.append(("update", name, value))
                self._digests[name] = now
        return changes

    def apply(self, change: Change) -> None:
        action, name, value = change
        if action == "delete":
            self.namespace.pop(name, None)
        elif action == "set":
            self.namespace[name] = value
        elif type(self.namespace.get(name)) is type(value):
            update(self.namespace[name], value)
        self.mark_agreed(name)

    def mark_agreed(self, name: str) -> None:
        """Record the present value of `name` as the one that both workers have."""
        value = self.agreed[name] = self.namespace.get(name, ABSENT)
        if name in self._digests:
            self._digests[name] = digest(value) if is_changeable(value) else None


def origin(value: object) -> str:
    """What an imported name refers to, as text that is the same in two workers."""
    names = (getattr(value, part, "") for part in ("__module__", "__name__"))
    return ".".join(str(name) for name in names if name)
