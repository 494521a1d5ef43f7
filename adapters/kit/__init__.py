"""What every adapter needs and no platform owns. It imports no SDK, so a declaration can use it."""

from adapters.kit._background import Background, Backoff
from adapters.kit._choices import Choices
from adapters.kit._declaration import Declaration, Environment, Question, Setting
from adapters.kit._defaults import AdapterDefaults
from adapters.kit._deletions import report_deleted
from adapters.kit._downloads import check_size, save_download
from adapters.kit._pacing import Pacer, Quota
from adapters.kit._payloads import field
from adapters.kit._polling import Poller
from adapters.kit._receipts import once, stable_id
from adapters.kit._splitting import shorten, split_text, utf16_length
from adapters.kit._tables import is_figures, phone_lines, records
from adapters.kit._typing import storable, with_narrow_command

__all__ = [
    "AdapterDefaults",
    "Background",
    "Backoff",
    "Choices",
    "Declaration",
    "Environment",
    "Pacer",
    "Poller",
    "Question",
    "Quota",
    "Setting",
    "check_size",
    "field",
    "is_figures",
    "once",
    "phone_lines",
    "records",
    "report_deleted",
    "save_download",
    "shorten",
    "split_text",
    "stable_id",
    "storable",
    "utf16_length",
    "with_narrow_command",
]
