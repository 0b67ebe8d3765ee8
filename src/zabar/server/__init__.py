"""The HTTP API, and the editor page that uses it."""

from zabar.server.app import create_app
from zabar.server.catalog import Served

__all__ = ["Served", "create_app"]
