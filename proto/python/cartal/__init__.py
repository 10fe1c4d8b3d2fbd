"""A client for cartal, which tells you what to label next."""

from ._values import Label
from .client import Client
from .errors import CartalError, CartalWarning
from .project import Batch, Item, Pick, Project
from .tables import Rows, Table

__all__ = [
    "Batch",
    "CartalError",
    "CartalWarning",
    "Client",
    "Item",
    "Label",
    "Pick",
    "Project",
    "Rows",
    "Table",
]
