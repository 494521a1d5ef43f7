"""/audit: the faults in a workbook, each with its address."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from core.chat import File, Part, Reply, Text
from core.errors import UserError
from core.runs import Context
from core.sheets.editing import Audit, Finding, audit_workbook
from core.sheets.language import counted
from core.sheets.writing import Field, Sheet, write_workbook

_HEADINGS = {
    "error": "Error cells",
    "circular": "Circular references",
    "short_range": "Totals that stop short",
    "constant": "Numbers typed over formulas",
    "pattern": "Formulas that break the pattern",
    "text_number": "Numbers stored as text",
    "external": "External references",
    "hidden": "Hidden sheets",
}
_LINES = 16
_FEWEST_OF_A_KIND = 3
_LONGEST_LINE = 200
_FINDINGS_IN_DATA = 1000


def run(ctx: Context) -> Reply:
    if ctx.rest.strip():
        raise UserError(f"I can't follow “{ctx.rest.strip()}”. /audit checks a whole file: send it alone.")
    file = ctx.files[0]
    audit = audit_workbook(file.path)
    groups = {kind: found for kind in _HEADINGS if (found := [f for f in audit.findings if f.kind == kind])}
    parts: list[Part] = [Text(_headline(audit, file.name), "bold")]
    for kind, findings in groups.items():
        parts += _section(_HEADINGS[kind], findings, max(_FEWEST_OF_A_KIND, _LINES // len(groups)))
    parts += [Text(f"⚠ {limit}") for limit in audit.limits]
    parts.append(Text(_scope(audit), "note"))
    if audit.findings:
        parts.append(
            File(_workbook(ctx.artifacts.path(f"{Path(file.name).stem}-audit.xlsx"), audit, file.name))
        )
    data = {
        "findings": [asdict(finding) for finding in audit.findings[:_FINDINGS_IN_DATA]],
        "counts": {kind: len(findings) for kind, findings in groups.items()},
        "formulas": audit.formulas,
        "limits": audit.limits,
    }
    return Reply(parts, data)


def _headline(audit: Audit, name: str) -> str:
    if audit.findings:
        return f"{counted(len(audit.findings), 'thing')} to check in {name}"
    return f"No faults found in {'what I could check of ' * bool(audit.limits)}{name}"


def _scope(audit: Audit) -> str:
    checked = f"Checked {counted(audit.formulas, 'formula')} on {counted(audit.sheets, 'sheet')}"
    if audit.findings or not audit.formulas:
        return f"{checked}. Nothing was changed."
    return f"{checked} for errors, broken patterns, short totals, and circular and external references."


def _section(heading: str, findings: Sequence[Finding], most: int) -> list[Part]:
    lines = [f"• {finding.place} {finding.message}".replace("  ", " ") for finding in findings[:most]]
    lines = [line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 1] + "…" for line in lines]
    more = [Text(f"… and {len(findings) - most:,} more in the file.", "note")] if len(findings) > most else []
    return [Text(""), Text(f"{heading} ({len(findings):,})", "bold"), Text("\n".join(lines)), *more]


def _workbook(path: Path, audit: Audit, source: str) -> Path:
    fields = [Field("Kind"), Field("Sheet"), Field("Cell"), Field("Finding", wrap=True), Field("Formula")]
    rows = [
        (_HEADINGS[f.kind], f.sheet, f.address, f"{f.address or f.sheet} {f.message}".strip(), f.formula)
        for f in audit.findings
    ]
    write_workbook(path, [Sheet("Findings", fields, rows)], f"Audit of {source}")
    return path
