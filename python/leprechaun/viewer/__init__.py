"""Pictures of games."""

from leprechaun.viewer._terminal import to_terminal

__all__ = ["to_terminal"]
