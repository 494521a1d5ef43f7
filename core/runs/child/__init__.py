"""What runs outside the bot's process: the fork server, each child's keeper, and the children.

bot ── fork server ── keeper ── child ── Node, a venv's Python, a script or a browser
"""

from core.runs.child._server import serve

__all__ = ["serve"]
