"""The one window that `render_mode="human"` draws in."""

import time
from typing import Any

from leprechaun._extras import require


def show(image: Any, fps: float) -> None:
    pygame = require("pygame", "window")
    pygame.display.init()
    pygame.display.set_caption("leprechaun")
    screen = pygame.display.get_surface() or pygame.display.set_mode(image.size)
    screen.blit(pygame.image.frombuffer(image.tobytes(), image.size, "RGB"), (0, 0))
    pygame.event.pump()
    pygame.display.flip()
    time.sleep(1 / fps)


def close() -> None:
    require("pygame", "window").display.quit()
