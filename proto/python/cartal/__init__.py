"""A client for cartal, which tells you what to label next."""

from .client import Client
from .errors import CartalError
from .project import Batch, Item, Label, Pick, Project

__all__ = ["Batch", "CartalError", "Client", "Item", "Label", "Pick", "Project"]
