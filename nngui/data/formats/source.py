"""A file, or pasted text, as the readers see it."""

import gzip
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from nngui.data.limits import check_size
from nngui.data.settings import ReadSettings
from nngui.errors import InputError, Progress, unwatched
from nngui.memory import reuse_freed_memory


@dataclass(frozen=True)
class Source:
    name: str
    content: Path | bytes

    @classmethod
    def of(cls, path: Path) -> "Source":
        return cls(path.name or str(path), path)

    @property
    def files(self) -> tuple[Path, ...]:
        """Its file, unless it is pasted text."""
        return (self.content.absolute(),) if isinstance(self.content, Path) else ()

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def open(self) -> Any:
        """The content as a binary stream, unpacked if it is gzipped."""
        content = self.content
        stream = io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")
        packed = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        if not packed:
            return stream
        if isinstance(content, bytes):
            return gzip.open(stream)
        stream.close()
        return gzip.open(content)

    def head(self) -> bytes:
        """Enough of the start to tell the format by, even behind pages of comments."""
        with self.open() as stream:
            head = stream.read(1 << 20)
        if not head.strip():
            raise InputError(f"{self.name} is empty.")
        return head

    def blocks(self, progress: Progress = unwatched) -> Iterator[bytes]:
        """The content, refusing as soon as it passes the size limit. Blocks end with a line."""
        size, unpacked = self.size, 0
        check_size(self.name, size, size)
        reuse_freed_memory()
        with self.open() as stream:
            while block := stream.read(1 << 20) + stream.readline(1 << 20):
                unpacked += len(block)
                check_size(self.name, unpacked, size)
                progress(0)
                yield block

    def read(self, progress: Progress = unwatched) -> bytes:
        return b"".join(self.blocks(progress))


class Habits(Protocol):
    """How a model's own file was written, which another is likely to share."""

    @property
    def encoding(self) -> str | None: ...

    @property
    def separator(self) -> str | None: ...

    def fits(self, rows: Sequence[Sequence[str]]) -> bool: ...


@dataclass(frozen=True)
class Request:
    """Everything that a reader is given."""

    source: Source
    settings: ReadSettings
    progress: Progress
    model: Habits | None = None
    """For a file that a trained model will be applied to, which need not hold a target."""
