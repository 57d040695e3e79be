"""Everything that pygame draws: the window of a replay or of the sandbox, movies, and Gymnasium's frames."""

from navsim.view.playback.replay import Playback

__all__ = ["Playback"]
