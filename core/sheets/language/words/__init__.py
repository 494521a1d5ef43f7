"""What headers and labels say, in the languages that spreadsheets mostly come in. They only propose."""

from core.sheets.language.words._banking import *  # noqa: F403
from core.sheets.language.words._books import *  # noqa: F403
from core.sheets.language.words._debts import *  # noqa: F403
from core.sheets.language.words._figures import *  # noqa: F403
from core.sheets.language.words._labels import *  # noqa: F403
from core.sheets.language.words._matching import *  # noqa: F403
