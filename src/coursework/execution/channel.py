"""Typed messages between processes: MessagePack on a socket, each message after its length."""

import socket
import struct
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec

MAX_MESSAGE = 256 << 20  # bytes
_LENGTH = struct.Struct("!I")
_Kind = TypeVar("_Kind")


class Broken(Exception):
    """The other side has gone, or has sent something that is not the expected message."""


class TooLarge(ValueError):
    """A message was not sent, because it is longer than `MAX_MESSAGE`."""


class Channel:
    """One end of a socket. With `wait`, it never blocks anywhere but inside that function."""

    def __init__(
        self, end: socket.socket, wait: Callable[[socket.socket, bool], None] | None = None
    ) -> None:
        self.socket = end
        self._wait = wait or (lambda end, writing: None)
        end.setblocking(wait is None)

    def send(self, message: object, descriptor: int | None = None) -> None:
        """Send a message and, after it, a file descriptor for `receive_descriptor`."""
        body = msgspec.msgpack.encode(message)
        if len(body) > MAX_MESSAGE:
            raise TooLarge(f"more than {MAX_MESSAGE >> 20} MB cannot be sent in one piece")
        rest = memoryview(_LENGTH.pack(len(body)) + body)
        while rest:
            rest = rest[self._when_ready(True, self.socket.send, rest) :]
        if descriptor is not None:
            self._when_ready(True, socket.send_fds, self.socket, [b"."], [descriptor])

    def receive(self, kind: type[_Kind]) -> _Kind:
        """The next message, which is checked to be of this kind in every field."""
        message: _Kind = self.receive_any(kind)
        return message

    def receive_any(self, kinds: Any) -> Any:
        """The next message, which is checked to be one of a union of kinds."""
        (length,) = _LENGTH.unpack(self._read(_LENGTH.size))
        if length > MAX_MESSAGE:
            raise Broken(f"a message claimed to have {length} bytes")
        try:
            return decoder(kinds).decode(self._read(length))
        except (msgspec.DecodeError, ValueError, TypeError, RecursionError) as error:
            raise Broken("a message was not understood") from error

    def receive_descriptor(self) -> int:
        descriptors: list[int] = self._when_ready(False, socket.recv_fds, self.socket, 1, 1)[1]
        if not descriptors:
            raise Broken("a file descriptor did not arrive")
        return descriptors[0]

    def _read(self, length: int) -> bytearray:
        data = bytearray()
        while (missing := length - len(data)) > 0:
            chunk = self._when_ready(False, self.socket.recv, min(missing, 1 << 18))
            if not chunk:
                raise Broken("the connection was closed")
            data += chunk
        return data

    def _when_ready(self, writing: bool, action: Callable[..., Any], *arguments: Any) -> Any:
        while True:
            self._wait(self.socket, writing)
            try:
                return action(*arguments)
            except BlockingIOError:
                continue
            except OSError as error:
                raise Broken(str(error)) from error


@cache
def decoder(kinds: Any) -> msgspec.msgpack.Decoder[Any]:
    """The decoder for a kind of message, which takes a while to make."""
    return msgspec.msgpack.Decoder(kinds)


def sendable(text: str) -> str:
    """The text without lone surrogates, which neither a message nor a file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
