"""What instruction forms and random programs have in common."""

import functools
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from . import inputs

KERNEL_PARAMETERS = "(.param .u64 inputs, .param .u64 outputs, .param .u32 argument)"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


@functools.cache
def inputs_digest() -> str:
    return digest(inputs.table())


@dataclass(frozen=True)
class Launch:
    kernel: str
    blocks: int
    threads: int
    argument: int
    result_bytes: int


@dataclass(frozen=True)
class Case(ABC):
    name: str
    source: str
    needs_sm_90: bool

    # Starting nvcc and nvdisasm costs more than a case does, so many share a module.
    PER_MODULE: ClassVar[int]

    @property
    def fingerprint(self) -> str:
        """Names the case in a recording, so that one that has changed counts as not recorded."""
        return digest((inputs_digest() + self.source).encode())

    @classmethod
    @abstractmethod
    def pack(cls, cases: Sequence[Self]) -> tuple[str, list[Launch]]:
        """The PTX of a module, without its header, and the launch that runs each case."""

    @abstractmethod
    def rows(self, result: bytes) -> list[str]:
        """A line for each thread, with its inputs and results."""
