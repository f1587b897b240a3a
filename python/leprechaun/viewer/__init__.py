"""Games as text, pictures, animations and web pages."""

from leprechaun.viewer._page import to_html
from leprechaun.viewer._picture import to_image, to_png, write_gif
from leprechaun.viewer._terminal import to_ansi, to_terminal

__all__ = ["to_ansi", "to_html", "to_image", "to_png", "to_terminal", "write_gif"]
