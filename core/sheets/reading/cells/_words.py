"""Words that give a row or a column its role, in the common languages."""

import re

from core.sheets.language import CURRENCY_SIGNS, FAMILIAR_CODES

UNCALCULATED = "#UNCALCULATED"  # stands for a formula that was saved without its value
ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#GETTING_DATA", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#N/D", "#¡DIV/0!", "#¡VALOR!"),
    UNCALCULATED,
)


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# What people put where a number or date is missing. In a text column these are ordinary values.
MARKER = _any(
    rf"[{CURRENCY_SIGNS}]?\s*[-–—−.…:*?_/]+\s*[{CURRENCY_SIGNS}]?"
    r"|: @?[a-z]{1,2}|#\D*|#¡?DIV/0!|\[\w{1,4}\]|\([a-z]{1,2}\)|x+|\\n"
    r"|n\.?[/ ]?[adpsr]\.?|k\.? ?a\.?|null|none|nan|nat|nil|-?inf|tb[acd]|missing|unknown|pending|suppressed"
    r"|not (available|applicable)|err:\d+|no data|redacted|[~†‡]|\[note \d+\]"
    r"|[(<](?:blank|empty|none|null|na)[)>]|s/[di]|н/д|нет данных|entfällt|néant|brak|[无無－ー―]|なし|없음"
    r"|0{2,4}[-./]00[-./]0{2,4}(?: [0:]+)?|0001-01-01(?:[T ][0:.Z]+)?|[-./] +[-./]"
)

_MORE_TOTALS = (
    r"обороты за период|підсумок|всього|усього|разом|общо|ukupno|skupaj|spolu|kokku|iš viso"
    r"|łącznie|delsumma|subtotale|tổng(?: cộng)?|cộng|^รวม(?:ทั้งสิ้น|ทั้งหมด)?|סה.כ|جمع(?: کل)?|إجمالي"
)
_TOTAL = (
    r"(?:grand |sub[- ]?|sous[- ]|page |running )?tota(?:l|ls|le|les|li|al|ux|is|lt)|subtotaal|sum|summa"
    r"|somme|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt(?:betrag|umsatz|kosten)?|(?:gesamt|teil)?ergebnis|suma|soma|razem"
    r"|ogółem|celkem|eindtotaal|^zusammen$|^ensemble$|^[计計]$"
    r"|yhteensä|i alt|összesen|(?:genel |ara )?toplam|jumlah|итого|итог|всего|σύνολο|المجموع|الإجمالي"
    rf"|{_MORE_TOTALS}"
)
_TOTAL_CJK = r"[总總合小累総]\s*[计計]|汇总|匯總|集計|总和|總和|합\s*계|소\s*계|총\s*계"
_QUALIFIER = r"general|général|générale?|geral|generale|generaal|amount|overall|all|общий"
PURE_TOTAL = _any(
    rf"\W*(?:(?:{_QUALIFIER}) )?(?:{_TOTAL}|{_TOTAL_CJK})(?: (?:{_QUALIFIER}))?(?: ?[(（].*[)）]|: \D+)?\W*"
)
GRAND_TOTAL = _any(r"grand total|total (?:g[eé]n[eé]ral|geral)|gesamtergebnis|общий итог|[总總総][计計]")
TOTAL_WORD = _any(rf"\b(?:{_TOTAL})\b|{_TOTAL_CJK}")
_BALANCE = (
    r"(?:opening|closing|beginning|ending|starting|previous) balance|(?:balance )?(?:brought|carried) "
    r"(?:forward|down)|balance (?:[bc]/?[fd]|forward)|(?:anfangs|end|schluss)saldo|übertrag"
    r"|saldo (?:inicial|final|anterior|iniziale|finale)|solde (?:initial|final)|期初余额|期末余额"
    r"|balance (?:as (?:at|of)|at)|(?:alter |neuer )?kontostand|(?:alter|neuer) saldo|(?:anfangs|end)bestand"
    r"|saldo (?:do dia|al)|(?:ancien|nouveau) solde|solde au|(?:begin|eind)saldo|[前次][月期]繰越"
    r"|(?:входящий|исходящий) остаток|(?:остаток|сальдо) на (?:начало|конец)"
    r"|(?:opening|closing|beginning|ending|starting) (?:cash|bank)(?: balance)?"
    r"|cash (?:and cash equivalents |balance |on hand )?(?:at )?(?:the )?(?:beginning|start|end) of"
    r"|saldo (?:awal|akhir|początkowe|końcowe)"
    r"|saldovortrag|(?:ingående|utgående) (?:saldo|balans)|上[月期年]结[转余]|[过承][次前]页"
    r"|saldo (?:total|dispon[ií][bv]\w+|a[c]?tual|contab\w+)|solde (?:comptable|disponible)"
    r"|likutis (?:pradžiai|pabaigai)|(?:pradinis|galutinis) likutis|(?:sākuma|beigu) atlikums"
    r"|(?:alg|lõpp|alku|loppu|primo|ultimo)saldo|(?:inngående|utgående) (?:saldo|balanse)"
    r"|(?:počáteční|počiatočný|konečný) (?:zůstatek|zostatok)|(?:nyitó|záró) ?egyenleg"
    r"|sold (?:ini[tțţ]ial|final)|(?:açılış|kapanış) bakiyesi|(?:вхідний|вихідний) залишок"
)
BALANCE = _any(rf"\W*(?:{_BALANCE})(?:\W.{{0,24}})?")
# What a bank calls the sum of each side, just above the closing balance.
TURNOVER = _any(
    r"\W*(?:\w+ )?(?:turnover|apyvarta|apgrozījums|käive|obrat|obroty|forgalom|rulaj|обороты?)(?: \w+)?\W*"
)
# A balance only in a statement that closes with one: elsewhere it may be a way to pay.
BARE_BALANCE = _any(r"\W*(?:s ?a ?l ?d ?o|solde)\W*")
# What a statement totals, unlike the rest of a name such as Total Energies.
COMMON_TOTAL = _any(
    r"revenue|income|sales|cost|expens|assets|liabilit|equity|current|debit|credit|deposit|withdraw|payment"
    r"|receipt|amount|due\b|paid|ingres|gasto|egres|receit|despes|charges|produits|recettes|dépenses|actif"
    r"|passi[fv]|[ae]ktiv|activ|ricav|einnahm|ausgab|доход|расход|收入|支出|成本|费用|资产|负债"
)
# The last line of a statement of income.
BOTTOM_LINE = _any(
    r"\bnet (?:\(?\w+\)?[ /]+)?\(?(?:income|profit|loss|earnings|result|surplus)\b(?! (?:from|before|attrib))"
    r"|(?:profit|loss|surplus|deficit)\)? (?:for the (?:year|period)|after tax)|jahres(?:überschuss|ergebnis)"
    r"|résultat (?:net|de l.exercice)|(?:resultado|beneficio|utilidad) (?:net[oa]|del ejercicio)"
    r"|lucro líquido|utile (?:netto|d.esercizio)|nettowinst|чистая прибыль"
    r"|zysk netto|laba bersih|净利润|淨利|当期純利益|당기순이익"
)
# Lines that can only be worked out from others.
PROFIT = _any(
    rf"{BOTTOM_LINE.pattern}|^\W*(?:(?:gross|operating|pre-?tax|adjusted) \(?(?:profit|loss|margin|result)"
    r"|(?:net )?operating income|(?:ebitda|ebit|ebt)\b|(?:profit|loss|income|earnings)\)? before|profit\W*$"
    r"|(?:profit|surplus) ?(?:/|\(|or ) ?\(?(?:loss|deficit)|net (?:pay|salary)\W*$)"
)
# Lines of a statement that may be.
RESULT = _any(
    r"\b(?:gross|net|operating|pre-?tax)\b|\b(?:profit|ebitda|ebit|ebt|surplus|deficit|margin|contribution)\b"
    r"|(?:income|earnings|loss) before|gewinn|ergebnis|überschuss|rohertrag|résultat|marge|bénéfice|resultado"
    r"|^(?:all|overall|combined)\b|beneficio|utilidad|lucro|margen|risultato|\butile\b|resultaa?t|winst|zysk"
    r"|прибыль|прибуток|убыток|\bk[aâ]rı?\b|\blaba\b|lợi nhuận|利润|利潤|毛利|利益|이익|结余"
    r"|^\W*(?:net )?(?:savings|difference|balance(?: due)?|amount due|remaining|left(?: over)?)\W*$"
    r"|^\(?=\)? ?[^\W\d]{2,}(?: |$)|^cash flow$"
)
RATIO = _any(
    r"%|\b(?:margin|ratio|rate|percent(?:age)?|per (?:\w+ )?share|growth|quote|taux|marge|margen)\b|率"
)
# Lines beside a statement that count things.
NOT_MONEY = _any(
    r"\b(?:headcount|ftes?|units sold|(?:number|no\.|#) of|(?:unit|average|avg\.?) price|price per)\b|^# "
)
MEMO_TITLE = _any(
    r"^\W*(?:key |other |financial )?(?:assumptions?|memo(?:randum)?|kpis?|metrics|ratios|statistics|drivers"
    r"|annahmen|kennzahlen|nachrichtlich|hypothèses|pour mémoire|supuestos|premissas|справочно|假设)\b"
)
SHORT_PERIOD = _any(r"\b(?:week|day|semana|semaine|woche|kw|неделя)\b|[周月週]")
BREAKDOWN = _any(r"\b(?:by|per|breakdown|split|nach|par|por|по)\b|按|別")
# Such a word at the start of what may be a name: All Saints, Net Solutions.
RESULT_OR_NAME = _any(
    r"(?:gross|net|operating|all|overall|combined) (?!.*(?:profit|income|loss|margin|sales|revenue|result"
    r"|cash|earnings|assets|expen|cost|pay|worth|surplus|deficit|crease|change|amount|value|balance|total"
    r"|debt))"
)
STATISTIC = _any(
    r"\W*(?:average|avg|mean|median|count|min|max|minimum|maximum|durchschnitt|mittelwert|moyenne|promedio"
    r"|平均值?|(?:percent(?:age)? |share )?of total|growth|change|std?\.? ?dev|standard (?:deviation|error)"
    r"|sd|(?:weighted|daily|weekly|monthly) average|highest|lowest"
    r"|(?:number|no\.) of (?:transactions|payments|invoices|records|rows))\W*"
)
# Statistics that are also the names of people and of items.
NAME_TOO = _any("max|min|count|growth|change|sd")
# Under a table's total, a line that comments on it.
MEMO = _any(
    r"%|\b(?:per|percent(?:age)?|change|growth|(?:previous|prior|last) (?:year|month|period)|budget|target"
    r"|variance|difference|check|average|share|memo|vorjahr|veränderung|differenz|variation|variación)\b"
    r"|^(?:(?:un)?weighted )?(?:bases?|sample size)(?:$| ?[(:])"
    r"|同比|环比|占比|前年|構成比"
)
# A line that is already counted in the one above it.
PART = _any(
    r"\W*(?:of which|thereof|davon|darunter|dont|di cui|waarvan|de los cuales"
    r"|dos quais|w tym|varav|в том числе|в т\. ?ч|из них)\b|\W*(?:其中|うち)"
)
EVERYTHING = _any(r"(?:all|overall|combined)\b(?! other)")
# A loose net for the engine to pick rows with; the patterns above then decide.
SUMMARY_HINT = re.compile(
    r"(?im)tota|\b(?:sum|summa|suma|soma|somme)\b|summe\b|gesamt|ergebnis|razem|ogółem|celkem"
    f"|yhteensä|i alt|összesen|toplam|jumlah|итог|всего|σύνολο|المجموع|الإجمالي"
    f"|{_MORE_TOTALS}|{_TOTAL_CJK}|{_BALANCE}|^(?:zusammen|ensemble|[计計])$"
)

BALANCE_WORD = _any(r"(?:running )?\b(?:balance|saldo|solde|остаток)\b|余额|残高")
ANSWER = _any(r"(?:open-ended )?response")
SUMMARY_SHEET = _any(
    rf"\W*(?:{_TOTAL}|{_TOTAL_CJK}|summary|overview|consolidated|recap\w*|r[ée]sum\w+|récap\w*|synthèse"
    r"|übersicht|zusammenfassung|riepilogo|overzicht|podsumowanie|rekap\w*|итоги|свод\w*)\W*"
)
SUPPORTING_SHEET = _any(
    r"\W*(?:cover(?: ?(?:page|sheet))?|instructions?|read ?me|about|help|contents|index|notes|set ?up"
    r"|settings|config(?:uration)?|param(?:eter|ètre|etro|etri)s?|(?:pick ?)?lists?"
    r"|look ?ups?|drop ?downs?|categories|codes|chart of accounts|coa|holidays|legend"
    r"|glossary|template|example"
    r"|anleitung|einstellungen|kontenplan|listes|listas|configura[cç]\w+|instru[cç]\w+"
    r"|plano? de c[uo]e?ntas"
    r"|справочник\w*|настройки|инструкция|说明|使用说明|封面|目录|设置|参数|科目表)\W*"
)
WORKINGS_SHEET = _any(
    r"\b(?:assumptions?|drivers|checklist|workings|dashboard|charts|annahmen|hypothèses|supuestos|premissas|допущения)\b|假设"
)
SUPERSEDED = _any(r"\b(?:prior|backup)\b|\bold\b(?! +\w)")
PIVOT_HEADER = _any(
    r"(?:(?:row|column) labels|zeilenbeschriftungen|étiquettes de lignes|etiquetas de fila|rótulos de linha"
    r"|названия строк|行标签|行ラベル)$"
    r"|(?:(?:sum|count|average) of|summe von|somme de|s[uo]ma de|сумма по полю) |求和项:"
)
PAGE_NUMBER = _any(r"\b(?:page|seite|página|pagina)\s*:?\s*\d+(?:\s*(?:of|/|von|de|sur|di)\s*\d+)?")
NOTE_LABEL = _any(
    r"(?:(?:data )?sources?|notes?|quelle|hinweis|fuente|notas?|fonte|remarques?|bron|champ |lecture "
    r"|注|来源|出典|[备備][注註考]|[说說]明|[资資]料(?:[来來]源)?|出所"
    r"|(?:generated|printed|exported|prepared|created|approved)(?: \w+)?|(?:row|record) count"
    r"|(?:number of )?(?:rows|records)(?: \w+)?|(?:run|report|release) date|applied filters|制表人?)"
    r"\s*[:：]|# |©"
)
NOTES_HEADING = _any(r"(?:(?:foot)?notes?|sources?|legend|key|fußnoten|anmerkungen|notas|remarques)\s*[:：]?")
# The facts that a statistics office lists between a series' name and its first value.
SERIES_FACT = _any(
    r"(?:pre)?units?|multiplier|currency|frequency|cdid|(?:series|data|collection|source|time) [\w ]{2,12}"
    r"|no\. obs|(?:next )?release(?: date)?|(?:important )?notes|source|type|description|publication date"
)
NOTE_START = _any(
    rf"{NOTE_LABEL.pattern}|[*†‡¹²³※]|\(\w\)|\[\w\]|\d[.)]? \D|-{{2,}}|={{2,}}|end of|generated|printed"
    r"|exported|prepared|approved|confidential|copyright|\(?\d+ (?:rows?|records?)|[(（]?注[)）\d\s]|.*。$"
)
UNIT_LABEL = _any(
    rf"[(\[][^1-9]*[)\]]|(?:in )?(?:[{CURRENCY_SIGNS}%]|{'|'.join(sorted(FAMILIAR_CODES))})?"
    r"\s*(?:'?000s?|k|m|bn|kg|t|no\.|units?)?"
)

PERIOD_HEADER = _any(
    r"(?:fiscal )?(?:year|month|quarter|week|period)|jahr|monat|année|mois|año|mes|年份?|月份?"
)
PLACE_HEADER = _any(r"countr|entity|\bgeo|area|region|location|economy|nation|territor")
AMOUNT = _any(
    r"amount|value|total|price|cost|sales|revenue|balance|debit|credit|profit|qty|quantity|gdp|betrag|umsatz"
    r"|montant|importe|valor|金额|金額"
)
DATE_HEADER = _any(r"(?:\b|_)(?:date|datum|fecha|data|dt|day)(?:\b|_)|date$|datum$|日期|日付")
