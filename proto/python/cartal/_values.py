"""From the values of Python, NumPy and pandas to JSON's, without importing either library."""

import datetime
import decimal
import enum
import math
import os
import uuid
from collections.abc import Mapping, Sequence, Set
from typing import Any

#: A class, several classes, or a score.
Label = str | Sequence[str] | float

_EXACT_UP_TO = 2**53


def _from_numpy(value: Any) -> Any:
    if value.ndim > 0:
        return [plain(each) for each in value]
    if value.dtype.kind in "mM":
        return None if str(value) == "NaT" else str(value)
    if value.dtype.kind == "f":
        return plain(float(str(value)))  # float32's 0.1 is not to become 0.10000000149
    return plain(value.item())


def plain(value: Any) -> Any:
    """Every kind of missing value becomes None, and a date its ISO 8601."""
    kind = type(value)
    if value is None or kind in (str, int, bool):
        return value
    if isinstance(value, float | decimal.Decimal):
        return None if math.isnan(value) else float(value)
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if kind.__module__ == "numpy":
        return _from_numpy(value)
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {as_name(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    if isinstance(value, Set):
        return sorted(map(plain, value), key=str)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta | uuid.UUID | os.PathLike):
        return str(value)
    if kind.__module__.startswith("pandas") and kind.__name__ in ("Period", "Interval"):
        return str(value)
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    raise TypeError(f"a value of type {kind.__name__} cannot be sent")


def plain_label(value: Any) -> Any:
    """A column of whole numbers with a gap has floats, and the class 1.0 is the class 1."""
    value = plain(value)
    if isinstance(value, list):
        return [plain_label(each) for each in value]
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT_UP_TO
    return int(value) if is_whole else value


def as_name(value: Any) -> str:
    """An id, a class or a key, spelled as the server spells it."""
    value = plain_label(value)
    if isinstance(value, float) and abs(value) > _EXACT_UP_TO:
        raise ValueError(f"{value} has lost digits as a float; read that column as text")
    if value is None or isinstance(value, list | dict):
        raise ValueError(f"{value} cannot be an id or a name")
    return str(value).lower() if isinstance(value, bool) else str(value)
