"""Detects a change to an object after it was copied, which its copy in the other worker lacks."""

import sys
from typing import Any

import numpy as np

from coursework.execution.bridge.allowlist import GENERATOR_TYPES
from coursework.execution.bridge.codec import Snapshot, is_changeable

MAX_TRACKED_BYTES = 64 << 20
_BYTES_PER_OBJECT = 1000


class MutationTracker:
    """Snapshots of the mutable objects that one worker has sent or received."""

    def __init__(self) -> None:
        self._snapshots: dict[int, Snapshot] = {}
        self._byte_count = 0

    def track(self, item: Any) -> bool:
        """Start to track `item`. Return False if a change was found or could now go unnoticed."""
        if type(item) in GENERATOR_TYPES or not is_changeable(item):
            return True
        if snapshot := self._snapshots.get(id(item)):
            return not snapshot.is_outdated()
        self._snapshots[id(item)] = Snapshot(item)
        self._byte_count += _estimate_bytes(item)
        if self._byte_count <= MAX_TRACKED_BYTES:
            return True
        return self.verify_snapshots() and self._byte_count <= MAX_TRACKED_BYTES // 2

    def verify_snapshots(self) -> bool:
        """Return True if no object has changed, and drop those that no other code can reach."""
        for object_id in list(self._snapshots):  # A dropped container frees its items in time.
            snapshot = self._snapshots[object_id]
            if snapshot.is_outdated():
                return False
            if not _is_shared(snapshot):
                del self._snapshots[object_id]
        self._byte_count = sum(_estimate_bytes(s.value) for s in self._snapshots.values())
        return True


def _count_references(snapshot: Snapshot) -> tuple[int, int]:
    """Return the reference counts of the value of `snapshot` and, for a view, of its base."""
    is_view = type(snapshot.value) is np.ndarray and snapshot.value.base is not None
    return sys.getrefcount(snapshot.value), sys.getrefcount(snapshot.value.base) if is_view else 0


_UNSHARED_COUNTS = _count_references(Snapshot(np.zeros(1)[:]))


def _is_shared(snapshot: Snapshot) -> bool:
    value_count, base_count = _count_references(snapshot)
    return value_count > _UNSHARED_COUNTS[0] or base_count > _UNSHARED_COUNTS[1]


def _estimate_bytes(item: Any) -> int:
    item_count = len(item) if isinstance(item, list | dict | set) else getattr(item, "size", 0)
    return _BYTES_PER_OBJECT + 8 * int(item_count)
