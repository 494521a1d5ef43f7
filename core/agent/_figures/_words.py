"""The words around numbers, in the languages that the check knows. A trailing * stands for any ending."""

import re

from core.sheets import language

# Letters of the scripts that put spaces between words. In Chinese or Thai a word boundary means nothing.
LETTER = "(?-i:[A-Za-zÀ-ÖØ-öø-ɏΆ-ӿ\u05d0-\u05ea\u0620-\u064a\u0900-\u0963Ḁ-ỿ])"


def any_of(words: str) -> str:
    """A pattern for any of these whole words. An underscore stands for a space."""
    spaced, free = [], []
    for word in sorted(words.split(), key=len, reverse=True):
        pattern = re.escape(word.rstrip("*")).replace("_", " ")
        if not re.match(LETTER, word):
            free.append(pattern)
        else:
            spaced.append(pattern + (r"\w*" if word.endswith("*") else r"\b" * word[-1].isalpha()))
    # One shared look-behind keeps these long alternations quick to compile and to run.
    return "(?:" + "|".join([f"(?<!{LETTER})(?:{'|'.join(spaced)})", *free]) + ")"


# Scales that are written in CJK scripts combine with each other, and are read apart from the rest.
_FIRST_CJK = "\u2e80"
_FACTORS = {word: tuple(10.0**power for power in powers) for word, powers in language.SCALES.items()}
SCALES = {word: factors for word, factors in _FACTORS.items() if word < _FIRST_CJK}
SCALES |= {"mil millones": (1e9,), "mil milhões": (1e9,), "lakh crore": (1e12,)}
# Also metres, millimetres, litres and tonnes, unless the figure is money.
UNIT_LOOKALIKES = frozenset(["m", "mm", "l", "L", "t", "mi", "bin"])

CJK_SMALL = {"百": 1e2, "千": 1e3, "백": 1e2, "천": 1e3}
CJK_LARGE = {word: size for word, (size, *_) in _FACTORS.items() if word >= _FIRST_CJK and size > 1e3}

PERCENT = any_of(
    "% ‰ percent per_cent pct percentage pp p.p. ppt ppts pt pts point points prozent* pour_cent "
    "por_ciento por_cento per_cento puntos pontos procent* процент* п.п. 个百分点 パーセント ポイント "
    "퍼센트 بالمئة प्रतिशत"
)
BASIS_POINTS = any_of("bp bps basis_point basis_points")
_LETTERED = [
    *language.FAMILIAR_CODES,
    *(s for s in language.CURRENCY_SYMBOLS if re.fullmatch(r"[\w.]{2,}", s)),
]
CURRENCY = (
    rf"(?:[{language.CURRENCY_SIGNS}]|(?<![A-Za-z])"
    rf"(?:{'|'.join(map(re.escape, sorted(_LETTERED, reverse=True)))})(?![A-Za-z]))"
)
MONEY_WORD = any_of("dollar* euro euros pounds rupee* yen yuan руб* 元 円 원")

_MONTHS = {
    *language.MONTH_SPELLINGS,
    *(name[:3].lower() for name in language.MONTH_NAMES),
    "sept",
    "okt",
    "dez",
}
MONTH = any_of(" ".join(sorted(_MONTHS)))
LABEL_NOUN = any_of(
    "store shop branch site plant warehouse region zone area district team group class tier level "
    "phase stage step option scenario case version product item model sku order invoice ticket "
    "account customer client vendor supplier employee user project batch lot route line row column "
    "col sheet tab table page figure chart section note rule rank week wk month quarter day period "
    "year id no. nr. nº n° code room gate iso form excel office filiale zeile spalte blatt woche kw "
    "quartal monat schritt kunde rechnung magasin ligne colonne semaine trimestre étape facture "
    "tienda fila columna semana paso factura loja linha negozio riga магазин строк* недел* шаг"
)
# "The average order 250" is an amount, though "order 250" is a name.
RATE = any_of(
    "per a this that last next same each every average avg mean median "
    "typical largest biggest smallest pro par por /"
)
SELECTION = any_of(
    "top bottom first last next past previous prior latest trailing rolling best worst primeros premiers "
    "ersten letzten топ 前 上位"
)
AMOUNT_VERB = any_of(
    "is was are were total totals totalled totaled sum have has had hit made earned "
    "sold reached count beträgt est es 是 为 は : ="
)
COUNTED = any_of("customers people employees units rows items pieces records stück unités unidades 件 个 個")
PERIOD_NOUN = any_of(
    "month months quarter quarters year years week weeks monat* quartal* jahr jahre* wochen mois trimestre* "
    "ans années semaines mes meses años semanas месяц* квартал* года лет недел* 个月 ヶ月 个季度"
)
MEASURED = any_of(
    "average avg mean median typical* takes took lasts payback pays runway tenure durchschnitt* schnitt "
    "moyen* promedio media средн* 平均"
)
TOTAL = any_of("total* sum* all overall gesamt* итого всего 合计 总计 合計 합계")

ABOUT = any_of(
    "~ ≈ about around roughly approx* circa ca. c. some close_to rund etwa ungefähr environ près_de "
    "aproximadamente unos unas cerca_de alrededor_de ongeveer около примерно 约 約 大约 およそ 약 "
    "حوالي लगभग"
)
ABOVE = any_of(
    "> ≥ >= over above exceed* more_than greater_than higher_than at_least über mehr_als mindestens "
    "plus_de supérieur* más_de mais_de acima_de oltre più_di более свыше больше 超过 超 大于"
)
BELOW = any_of(
    "< ≤ <= under below less_than fewer_than lower_than at_most up_to nearly almost unter fast knapp "
    "weniger_als moins_de presque menos_de casi quase quasi meno_di менее почти меньше 近 不到 低于 "
    "小于"
)
BOUND = any_of("between threshold threshold_of cutoff cutoff_of within zwischen entre") + r"(?: \S+ \w{1,3})?"
BOUND_AFTER = any_of(
    "+ or_more or_less or_above or_below or_higher or_lower and_above and_over and_up 以上 以下 未満"
)

# With one of these in its sentence, a figure may leave out its minus sign.
NEGATIVE = any_of(
    "↓ ▼ 📉 fell fall* drop* down declin* decreas* lower less fewer below under* short* loss* lost "
    "lose* losing negative minus deficit shr* reduc* cut dip* slip* slid* contract* behind miss* "
    "worse refund* return* credit* owe* overdra* debit* spen* cost* expens* outflow* paid withdr* "
    "discount* gap differ* variance off over_budget smaller weaker cheaper sank plung* trail* lag* "
    "saving* saved sink* gesunken fiel* gefallen rück* zurück verlust* weniger niedriger unter* "
    "negativ* abnahme abweich* baiss* chut* recul* perte* moins diminu* inférieur* négati* écart* "
    "baj* cay* caíd* disminu* pérdid* menos menor* descen* inferior* caiu caíram queda* perd* "
    "prejuízo* reduç* calo calat* sces* meno daal* gedaald verlies lager spad* strata straty düş* "
    "azal* zarar turun rugi giảm lỗ сниз* сниж* упал* паден* сократ* убыт* меньше ниже минус уменьш* "
    "降 减 減 跌 亏 虧 负 低 少 下落 赤字 損 损 マイナス 감소 하락 손실 적자 انخف* تراجع* خسار* गिर* "
    "कम घाट*"
)

# Change over time, and then comparisons, which may as well be between two rows.
RISE = any_of(
    "↑ ▲ 📈 up rose rise rises risen rising grew grow grows grown growing growth increas* climb* jump* gain* "
    "added expand* salit* "
    "surg* stieg* gestiegen steig* anstieg* wuchs* gewachsen wachstum zunahme zugenommen zugelegt hauss* "
    "augment* progress* croiss* subi* aument* creci* increment* cresc* alta steeg gestegen вырос* рост* "
    "увелич* прирост* 增长 增加 上升 上涨 増加 上昇 증가 상승"
)
FALL = any_of(
    "↓ ▼ 📉 down fell fall falls fallen falling drop* declin* decreas* shrank shrunk shrink* dip dipped slid "
    "lost shed contracted sces* "
    "slipped sank plung* sink* gesunken fiel* gefallen rückgang* zurück zurückgegangen abnahme baiss* chut* "
    "recul* diminu* bajó bajaron bajado cay* caíd* disminu* descen* caiu caíram queda calo calat* daal* "
    "gedaald сниз* сниж* упал* паден* сократ* уменьш* 下降 减少 下跌 下滑 減少 低下 감소 하락"
)
MORE = any_of("higher larger bigger more above ahead höher mehr über supérieur* más выше больше 高于")
LESS = any_of(
    "lower smaller less fewer below behind niedriger weniger unter inférieur* menos ниже меньше 低于"
)
NO_DIRECTION = (
    any_of(
        "up_to down_to more_than less_than fewer_than mehr_als weniger_als más_de menos_de "
        "fell_short falls_short fell_behind fall_in falls_in fall_under"
    )
    + r"(?! (?:in|the|last|a|19\d\d|20\d\d)\b)|(?<=make )up|(?<=makes )up|(?<=made )up|(?<=-)up"
)
MOST = any_of(
    "highest largest biggest the_most leads is_top höchste* größte* meisten führt en_tête lidera "
    "самый_большой лидир* наибольш* 最高 最多 最大"
)
LEAST = any_of("lowest smallest the_least fewest niedrigste* kleinste* наименьш* 最低 最少 最小")
RUNNER_UP = any_of(
    "second* third* next among one_of after other* rest remaining also not per growth average except outside "
    "but only if real "
    "zweit* nicht deuxième segund* втор* 第二"
)
CHANGE = any_of(
    "change* growth yoy mom qoq delta increase veränderung* änderung* wachstum variation évolution evolution "
    "croissance variación cambio crecimiento variação изменени* рост прирост 增长 变化 同比 环比 増減"
)
FROM = any_of("from von de desde с от 从")
TO = any_of("to auf à a до 到 至")
AGAINST = any_of(
    "from than against vs vs. versus out_of of_the gegenüber als von nach contre frente_a против чем 从 比"
)
BASELINE = any_of(
    "than from vs vs. versus against compared over "
    "behind ahead_of above below under after before since until "
    "through to by as_of beat* trail* led leads outsold excluding except without besides unlike on_last "
    "less minus plus net_of "
    "not no non neither nor never nicht kein* weder noch über unter ni pas não не ни "
    "als gegenüber vor hinter seit bis ohne außer que contre rapport devant derrière depuis sans hors "
    "frente respecto tras desde hasta sin чем против сравнению после без до с 比 较 除"
)
LINK = any_of("in for at im für bei en pour à para в у")
WITH = any_of("with mit avec con com despite thanks")
IS = any_of(
    ": = is was are were of at totals totalled totaled came_to comes_to reached beträgt betrug liegt_bei est "
    "es fue fueron è составил* 为 是 は"
)
CONJUNCTION = any_of("and but while whereas und aber während et mais y pero mientras и а но 而")
ANOTHER_TIME = any_of(
    "prev* prior earlier before last_year last_month ly py next following then fiscal vorjahr* vormonat* "
    "précédent* anterior* предыдущ* прошл* 上月 去年 上年"
)
WHOLE = any_of(
    "all overall across company* entire whole combined altogether including of_the out_of lead* led largest "
    "biggest top best most* alle* insgesamt tous toutes ensemble todos todas все* всего общ* 所有 全部 总共"
)
INCOMPLETE = any_of(
    "partial* part part-year incomplete so_far to_date ytd mtd not_complete not_yet not_a_full not_full "
    "unvollständig* bisher* incomplet* partiel* parcial* hasta_ahora неполн* пока 不完整 截至 至今"
)
LIKE_FOR_LIKE = any_of(
    "like_for_like like-for-like same_period same_months same_days not_comparable mislead* vorjahreszeitraum "
    "gleichen_zeitraum même_période mismo_período mismo_periodo тот_же_период аналогичн* 同期"
)
TIMES = {
    any_of("double* doubling twice doppel* verdoppel* doble dupli* вдвое удво* 翻倍 两倍"): 2.0,
    any_of("triple* tripling dreifach* verdreifach* втрое утро* 三倍"): 3.0,
    any_of("half halve* hälfte halbier* moitié mitad metade половин* 一半 减半"): 0.5,
}
