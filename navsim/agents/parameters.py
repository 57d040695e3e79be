"""Checked parameters for codes."""

from typing import Annotated, TypeVar, dataclass_transform

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

Class = TypeVar("Class", bound=type)

Units = Annotated[int, Field(ge=3, le=4096)]
Updates = Annotated[int, Field(ge=1, le=10**7)]
Positive = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]

DEFAULT_UNITS = 128  # the same for every code, so that none wins by size


@dataclass_transform(kw_only_default=True)
def parameters(cls: Class) -> Class:
    """Make a class's annotated attributes its keyword arguments, refusing misspelt names and bad values."""
    config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    return dataclass(cls, kw_only=True, eq=False, config=config)  # type: ignore[return-value]
