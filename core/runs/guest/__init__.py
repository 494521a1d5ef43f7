"""Skills that run in another interpreter: Node, or the Python of their own venv.

The confined child starts that interpreter and answers its JSON lines from a real `ctx`.
"""

from core.runs.guest._host import run_guest

__all__ = ["run_guest"]
