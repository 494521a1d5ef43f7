"""The names of the months, and years of two digits."""

from collections import Counter

from core.sheets.language.words import words_of

_CENTURY_PIVOT = 50
# A slash parts a month's forms. Where two languages shorten different months alike, the earlier one wins.
_NAMES = {
    "en": "january february march april may june july august september october november december",
    "de": "januar/jänner februar märz/maerz/mrz april mai juni juli august september oktober november "
    "dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre "
    "diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "nl": "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    "sv, da, no": "januari februari mars/marts april maj juni juli augusti september oktober november "
    "desember",
    "ru": "январь/января февраль/февраля март/марта апрель/апреля май/мая июнь/июня июль/июля "
    "август/августа сентябрь/сентября октябрь/октября ноябрь/ноября декабрь/декабря",
    "uk": "січень/січня лютий/лютого березень/березня квітень/квітня травень/травня червень/червня "
    "липень/липня серпень/серпня вересень/вересня жовтень/жовтня листопад/листопада грудень/грудня",
    "pl": "styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maj/maja czerwiec/czerwca "
    "lipiec/lipca sierpień/sierpnia wrzesień/września październik/października listopad/listopada "
    "grudzień/grudnia",
    "cs": "leden/ledna únor/února březen/března duben/dubna květen/května červen/června červenec/července "
    "srpen/srpna září říjen/října listopad/listopadu prosinec/prosince",
    "tr": "ocak şubat mart nisan mayıs/mayis haziran temmuz ağustos eylül ekim kasım/kasim aralık/aralik",
    "id": "januari februari maret april mei juni juli agustus/agt september oktober november desember",
    "ro": "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie",
    "hu": "január február március április május június július augusztus szeptember október november december",
    "el": "ιανουάριος/ιανουαρίου φεβρουάριος/φεβρουαρίου μάρτιος/μαρτίου απρίλιος/απριλίου μάιος/μαΐου "
    "ιούνιος/ιουνίου ιούλιος/ιουλίου αύγουστος/αυγούστου σεπτέμβριος/σεπτεμβρίου οκτώβριος/οκτωβρίου "
    "νοέμβριος/νοεμβρίου δεκέμβριος/δεκεμβρίου",
    "zh": "一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月",
}
MONTH_NAMES = tuple(_NAMES["en"].title().split())
# Every month's name in full, as it is written.
MONTH_SPELLINGS = frozenset(" ".join(_NAMES.values()).replace("/", " ").split())


def _spellings(names: str) -> dict[str, int]:
    """A language's names without accents, and those of their beginnings that fit only one month."""
    whole = {word: number for number, forms in enumerate(names.split(), 1) for word in words_of(forms)}
    starts = {(name[:length], number) for name, number in whole.items() for length in range(3, 6)}
    months = Counter(start for start, _ in starts)
    return {start: number for start, number in starts if months[start] == 1} | whole


_ENGLISH = _spellings(_NAMES["en"])
_MONTHS = {word: month for names in reversed(_NAMES.values()) for word, month in _spellings(names).items()}


def month_number(name: str, *, english: bool = False) -> int | None:
    """1 for January, janv. or Jänner. Among other words ask for `english`: out and set are months too."""
    words = words_of(name.lower())
    return (_ENGLISH if english else _MONTHS).get(words[0]) if len(words) == 1 else None


def month_names(language: str) -> dict[str, int]:
    """As a sentence in that language has them: in full, and in English shortened too."""
    months = enumerate(_NAMES.get(language, "").split(), 1)
    names = {name: number for number, forms in months for name in forms.split("/")}
    return names | ({name[:3]: n for name, n in names.items()} | {"sept": 9} if language == "en" else {})


def names_of_month(month: int) -> list[str]:
    return [name for name, number in _MONTHS.items() if number == month]


def full_year(digits: str) -> int:
    """Two digits are a year from 1950 to 2049. Any other number of digits is taken as written."""
    if len(digits) != 2:
        return int(digits)
    return int(digits) + (2000 if int(digits) < _CENTURY_PIVOT else 1900)
