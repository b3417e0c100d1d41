"""Plug-ins: the user's own functions and classes. This package loads, calls and ships them."""

from simulate.plugins.arguments import Offers, Role
from simulate.plugins.loading import one_line
from simulate.plugins.plugin import Plugin, finite_vector, plugin_or

__all__ = ["Offers", "Plugin", "Role", "finite_vector", "one_line", "plugin_or"]
