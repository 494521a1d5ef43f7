"""What each provider's share links look like, and where their files are downloaded. Nothing here does I/O."""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from core.errors import UserError
from core.web._urls import checked_url

# A link and each of its redirects must be on one of these, or on a host that the operator lists.
PROVIDER_HOSTS = (
    *("docs.google.com", "drive.google.com", "drive.usercontent.google.com", "*.googleusercontent.com"),
    *("www.googleapis.com", "oauth2.googleapis.com"),
    *("*.sharepoint.com", "dropbox.com", "www.dropbox.com", "*.dropboxusercontent.com"),
)
_SIGN_IN = re.compile(
    r"accounts\.google\.com/|login\.(?:microsoftonline|live|microsoft)\.com/"
    r"|[^/]*/(?:_forms/default\.aspx|_layouts/15/(?:Authenticate|AccessDenied)\.aspx|(?:log|sign)_?in\b)",
    re.IGNORECASE,
)
_PUBLISHED = re.compile(r"/spreadsheets(?:/u/\d+)?/d/e/([\w-]+)")
_SHEET = re.compile(r"(?:/a/[^/]+)?/spreadsheets(?:/u/\d+)?/d/([\w-]+)")
_DRIVE_FILE = re.compile(r"/file(?:/u/\d+)?/d/([\w-]+)")
_UPLOAD = "Download the file and share it here."


@dataclass(frozen=True)
class Share:
    url: str
    """Where the file itself is."""
    how_to_share: str = "Use a link that downloads the file with no sign-in."
    google_id: str = ""
    one_tab: bool = False


def share_of(link: str, whole: bool = False) -> Share:
    """With `whole`, a link to one tab of a Google Sheet means its workbook."""
    parts = urlsplit(checked_url(link))
    host, query = parts.hostname or "", dict(parse_qsl(parts.query))
    if host in ("docs.google.com", "drive.google.com"):
        return _google(parts, query, whole)
    if host.endswith(".sharepoint.com"):
        if parts.path.startswith("/:f:/"):
            raise UserError("That link is to a SharePoint folder. Send the link of one file in it.")
        advice = "In SharePoint, choose Share > Link settings > Anyone, and send the new link."
        return Share(_with(parts, query=query | {"download": "1"}), advice)
    if host in ("dropbox.com", "www.dropbox.com"):
        advice = "In Dropbox, choose Share > Settings > Anyone with link, and send the new link."
        return Share(_with(parts, query=query | {"dl": "1"}), advice)
    if host in ("1drv.ms", "onedrive.live.com"):
        raise UserError(f"A personal OneDrive link needs a Microsoft account, which I don't have. {_UPLOAD}")
    return Share(parts._replace(fragment="").geturl())


def _google(parts: SplitResult, query: dict[str, str], whole: bool) -> Share:
    advice = "In Google, choose Share > General access > Anyone with the link."
    key = {name: query[name] for name in ("resourcekey",) if name in query}
    tab = dict(parse_qsl(parts.fragment)).get("gid") or query.get("gid", "")
    # The address bar says gid=0 when nobody has chosen a tab.
    one_tab = tab.isdecimal() and tab != "0" and not whole
    if published := _PUBLISHED.match(parts.path):
        form = {"output": "csv", "gid": tab, "single": "true"} if one_tab else {"output": "xlsx"}
        url = _with(parts, f"/spreadsheets/d/e/{published[1]}/pub", form)
        return Share(url, "In Google Sheets, choose File > Share > Publish to web.", one_tab=one_tab)
    if sheet := _SHEET.match(parts.path):
        form = {"format": "csv", "gid": tab} if one_tab else {"format": "xlsx"}
        return Share(
            _with(parts, f"/spreadsheets/d/{sheet[1]}/export", form | key), advice, sheet[1], one_tab
        )
    in_path = _DRIVE_FILE.match(parts.path)
    file_id = in_path[1] if in_path else query.get("id", "") if parts.path in ("/open", "/uc") else ""
    if not re.fullmatch(r"[\w-]+", file_id):
        what = "a Drive folder" if "/folders/" in parts.path else "a Google page that is no sheet or file"
        raise UserError(f"That link is to {what}. Send the link of one sheet or file.")
    form = {"id": file_id, "export": "download", "confirm": "t"} | key
    return Share(f"https://drive.usercontent.google.com/download?{urlencode(form)}", advice, file_id)


def _with(parts: SplitResult, path: str = "", query: dict[str, str] | None = None) -> str:
    return parts._replace(path=path or parts.path, query=urlencode(query or {}), fragment="").geturl()


def is_sign_in(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_SIGN_IN.match(f"{parts.hostname}{parts.path}"))
