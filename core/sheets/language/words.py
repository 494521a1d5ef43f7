"""What headers and labels say about their figures, in the languages that spreadsheets mostly come in."""

import re
import unicodedata
from functools import lru_cache

from core.sheets.language._currencies import FAMILIAR_CODES

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?=[%#])|(?<=[%#])|[^\w%#]+|_")
# A conversion or a share is a rate, but several are a count.
_COUNTS = re.compile(r"\b(conversions|shares)\b", re.IGNORECASE)
_FIRST_CJK = "\u2e80"


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case and without accents: NetSales_2024 gives net, sales and 2024."""
    if not text.isascii():
        text = "".join(
            char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char)
        )
    return tuple(word.casefold() for word in _WORD_BREAK.split(text) if word)


class Words:
    """`a-b` is a phrase. `*a` matches inside a word, for compounds, as does anything in a CJK script."""

    def __init__(self, entries: str) -> None:
        self._whole: set[str] = set()
        self._inside: list[str] = []
        for entry in entries.split():
            text = " ".join(words_of(entry))
            self._whole.update((text, text + "s"))
            if entry.startswith("*") or entry >= _FIRST_CJK:
                self._inside.append(text)
            elif " " in text:
                self._inside += [f" {text} ", f" {text}s "]

    def found_in(self, text: str) -> bool:
        words = words_of(text)
        spaced = f" {' '.join(words)} "
        # UoM and YoY are each one word, whatever their capitals suggest.
        as_typed = text.casefold().split()
        return not self._whole.isdisjoint((*words, *as_typed)) or any(part in spaced for part in self._inside)

    def is_all_of(self, text: str) -> bool:
        return " ".join(words_of(text)) in self._whole or text.casefold() in self._whole

    def is_singular(self, text: str) -> bool:
        """Order names a thing, where Orders counts them."""
        return self.is_all_of(text) and " ".join(words_of(text)) + "s" in self._whole

    def ends(self, text: str) -> bool:
        return any(word in self._whole for word in words_of(text)[-1:])


IDENTIFIER = Words("""
    id code zip zipcode postcode postal phone tel telephone mobile fax sku ean upc gtin isbn iban ref
    reference key uuid guid serial barcode cost-center cost-centre *nummer *kostenstelle plz codigo
    codice cep siret fips код 编号 編號 代码 代碼 单号 單號 序号 序號 工号 电话 邮编 番号 コード 번호
    코드""")
NUMBERED = Words("no nr num number # numero n° номер")
# Last in a header, and in the singular, these stand for their numbers.
NUMBERED_THING = Words("account acct invoice order card tracking")
POSITION = Words("rank seq line row")
COUNT_OF = Words("number-of no-of num-of #-of numero-de nombre-de numero-di")
# A column of whole numbers under one of these alone names the thing, and doesn't count it.
THING = Words("""
    account acct gl konto compte cuenta store shop branch dept department order invoice customer client
    vendor supplier employee item product line row index unnamed ticket batch lot room floor version
    class type status region zone category respondent voucher journal cost-center cost-centre
    profit-center profit-centre sales-order sales-rep entry document po transaction unit""")
YEAR = Words("year yr fy jahr annee an ano anno jaar rok год 年 년")
MONTH = Words("month mth mon period monat mois mes mese maand месяц 月 월")
CALENDAR = Words("""
    year yr fy month week wk weekday day quarter qtr period hour date jahr monat woche quartal annee mois
    semaine ano mes semana trimestre anno mese год месяц 年 月 日 周 季度 年份 月份 年度 년 월""")
RATE = Words("""
    % pct percent percentage rate ratio share per percap capita avg average mean median index growth yoy
    mom yield score rating nps csat satisfaction probability ctr cpc cpm roi roas arpu aov eps dso
    occupancy utilization utilisation conversion revpar adr fx *quote *anteil *prozent *durchschnitt pro
    taux moyen moyenne tasa porcentaje promedio media taxa tasso percentuale note bewertung ставка
    процент доля средний 率 比例 占比 平均 均价 人均 指数 评分 得分 割合 평균 비율 漲跌 涨跌""")
# In a title, "per region" and "at current prices" say nothing against adding up.
ABOUT_LEVELS = Words("""
    % percent percentage rate ratio average mean median index score rating price temperature per-capita
    per-person per-head per-unit per-hour per-share per-100 per-1000 per-1 life-expectancy *durchschnitt
    *preis taux prix tasa precio 率 平均 人均 指数 价格 価格""")
FRACTION = Words("""
    % pct percent percentage margin discount occupancy conversion share utilization utilisation ctr defect
    scrap churn retention attrition bounce return-rate error-rate win-rate tax-rate interest-rate 率""")
PRICE = Words("""
    price unit-cost cost-each unit-value msrp rrp tariff *preis *stuckkosten prix cout-unitaire precio
    costo-unitario valor-unitario preco prezzo *prijs cena pris fiyat цена 价 價 単価 価格 가격 단가""")
QUOTE = Words("""
    close open high low bid ask nav *kurs cours cierre 收盘 收盤 开盘 開盤 最高 最低 終値 始値 종가""")
CLOSE = Words("close *schluss cierre 收盘 收盤 終値 종가")
MEASUREMENT = Words("""
    age reading expectancy exam quiz gpa rank ranking grade level temperature temp humidity pressure
    speed height width length depth latitude longitude lat lon lng min max minimum maximum lower upper
    std stdev error deviation days duration tenure years lead-time reorder threshold limit daily hourly
    cumulative running ytd bmi size priority star alter edad idade eta *temperatur temperatura rang
    resolution resolve response-time first-response wait waiting handle-time handling-time turnaround
    cycle-time latency delay time-to hours-to minutes-to aht *dauer duree delai duracion 时长
    возраст 年龄 年齢 温度 気温 排名 累计 累計 나이""")
NO_TRUE_ZERO = Words("% temp *temperatur rank ranking nps 温度 気温")
FLOW = Words("hours new added change movement sold received issued salary pay wage")
STOCK = Words("""
    balance stock on-hand inventory headcount fte employee staff population pop mrr arr aum subscriber
    outstanding backlog saldo *bestand *kontostand solde effectif existencias estoque остаток 余额 餘額
    库存 庫存 在庫 残高 人口 잔액 재고""")
REVENUE = Words("""
    sale revenue turnover income takings receipts inflow cash-in billings gmv *umsatz *erlos *einnahme
    *ertrag chiffre-d-affaires ca vente recette venta ingreso venda receita faturamento ricavi vendite
    fatturato omzet przychody omsattning ciro satis выручка продажи доход 销售额 銷售額 销售金额 收入
    营收 營收 売上 매출""")
PROFIT = Words("""
    profit margin ebit ebitda earnings net-income operating-income net-loss net-result income-before
    surplus contribution-margin *gewinn *ergebnis *deckungsbeitrag *uberschuss marge benefice resultat
    beneficio ganancia utilidad margen resultado lucro utile winst zysk прибыль 利润 利潤 毛利 利益 이익""")
COST = Words("""
    cost cogs expense expenditure spend spending spent opex overhead outgoing *kosten *aufwand
    *aufwendung *ausgabe *wareneinsatz cout charge depense costo coste gasto custo despesa costi spese
    koszty расходы затраты себестоимость 成本 费用 費用 支出 原価 経費 비용""")
COST_LINE = Words("""
    payments outflow cash-out purchases salary salaries wage payroll rent marketing advertising utilities
    depreciation amortization amortisation income-tax insurance travel commission sales-tax *miete
    *gehalt *lohn loyer salaire alquiler sueldo 工资 租金""")
# Beside these, a salary is coming in.
HOUSEHOLD = Words("groceries mortgage childcare pocket-money lebensmittel")
EARNINGS = Words("salary wage paycheck pay bonus pension gehalt")
DEDUCTION = Words("""
    discount tax vat gst refund return rebate shipping freight fee tip pension deduction withholding *rabatt
    mwst tva iva 税 折扣""")
AMOUNT = Words("""
    amount amt value total sum subtotal net gross payment paid salary wage pay payroll premium donation
    fund funding grant *betrag *wert *summe *gesamt montant valeur importe monto valor importo totale
    bedrag kwota belopp tutar сумма стоимость 金额 金額 总额 總額 合计 合計 금액""")
QUANTITY = Words("""
    qty quantity unit count volume sold orders hours visit visitor click impression session piece pcs
    conversions shares
    cases items passengers tonnes tons kg kwh litres liters *menge *anzahl stuck stunden quantite heures
    cantidad unidades horas quantidade quantita aantal adet miktar antal ilosc количество 数量 數量 销量
    人数 件数 成交量 張數 個数 수량""")
WHOLE = Words("total totale sum grand *gesamt *summe extended line итого всего 合计 合計 总 總 総 합계")
GROSS = Words("gross brutto brut bruto bruta lordo")
ACTUAL = Words("actual act ist reel realise real realizado consuntivo факт 实际 實際 実績 실적")
PLAN = Words("""
    budget budgeted bud plan planned target quota goal prevu presupuesto orcamento orcado begroting план
    бюджет 预算 預算 予算 计划 目标 目標 예산""")
FORECAST = Words("forecast fcst projected estimate estimated expected soll prognose prevision 预测 予測")
VARIANCE = Words("""
    variance var diff difference delta change remaining vs prior previous last-year py ly *abweichung
    *vorjahr ecart variacion diferencia 差异 差額 差额 差異""")
REORDER = Words("reorder min-stock minimum-stock safety-stock *mindestbestand *meldebestand 安全库存")
DEBIT = Words("debit dr withdrawal money-out paid-out soll debe debito cargo дебет 借方")
CREDIT = Words("credit cr deposit money-in paid-in haben haber credito abono кредит 贷方 貸方")
# What is left of these is neither a margin nor a loss.
NOT_SALES = Words("receipts inflow cash-in salary wage paycheck pay")
DISCOUNT = Words("discount *rabatt remise descuento desconto sconto 折扣 割引")
PRIOR = Words("""
    prior previous prior-year previous-year last-year prior-month previous-month last-month py ly *vorjahr
    去年 上年 前年 前期""")
THIS_PERIOD = Words("this-year current-year this-month current-month 今年 本年 当期")
JOURNAL = Words("journal voucher entry je *beleg asiento 凭证 仕訳")
INWARD = Words("in inbound inflow incoming eingang zugang bij entree entrada 入库 入庫 入金")
OUTWARD = Words("out outbound outflow outgoing ausgang abgang af sortie salida 出库 出庫 出金")
REVERSAL = Words("refund return chargeback credit-note credit-memo gutschrift avoir devolucion 退货 返品")
TO_DATE = Words("ytd")
BALANCE = Words("balance saldo *kontostand solde остаток 余额 餘額 残高 잔액")
OWED = Words("due outstanding open owed owing unpaid remaining offen")
DOCUMENT = Words("""
    order invoice receipt bill po *auftrag *rechnung *bestell *beleg commande facture pedido factura 订单
    发票 注文 伝票""")
STATUS = Words(
    "status state stage outcome statut etat estado situacao stato статус 状态 狀態 状態 ステータス"
)
VOID = Words("""
    cancelled canceled void voided refunded returned rejected declined denied failed lost storniert abgelehnt
    annule annulee rembourse cancelado cancelada anulado anulada 取消 退款 作废 キャンセル""")
UNSETTLED = Words("""
    overdue past-due unpaid late open pending outstanding unresolved disputed offen uberfallig impaye impayee
    en-retard pendiente vencido vencida 逾期 未付 未払""")
QUALIFIED = Words("not non nicht partially partly partial paid 未取消")
ASSET = Words("asset aktiva actif activo 资产 資産")
LIABILITY = Words("liability liabilities passiva passif pasivo 负债 負債")
CURRENCY = Words("""
    currency currencies ccy curr cur *wahrung devise moneda moeda valuta валюта 币种 货币 幣別 通貨 통화""")
CURRENCY_CODE = Words(" ".join(FAMILIAR_CODES))
CONVERTED = Words("base reporting converted functional home equivalent")
UNIT = Words("""
    unit uom unit-of-measure unit-of-measurement einheit mengeneinheit unite unidad unidade 单位 単位
    단위""")
METRIC = Words("""
    metric measure indicator kpi variable series statistic kennzahl indicateur indicador 指标 指標""")
EVERYTHING = Words("all overall any world alle tous toutes tout todos todas tutti все 全部 全体 全国 전체")
TOTAL = Words("""
    total subtotal grand-total totale totaal gesamt insgesamt summe итого всего 合计 合計 总计 總計 小计
    小計 합계""")
NOTHING = Words("none no nil without kein keine aucun ninguno")
FREE_TEXT = Words("""
    description desc comment note memo remark narrative detail address email url feedback first-name
    last-name surname *bemerkung *beschreibung *verwendungszweck libelle descripcion 备注 備考 摘要""")
# Such a date describes its row, and is not when the row's figures happened.
SIDE_DATE = Words("""
    birth born dob hire hired joined since start end expiry expires expiration due last updated modified
    founded built renewal *geburt *eintritt *fallig naissance echeance nacimiento vencimiento 出生 入职""")


def names_an_identifier(header: str) -> bool:
    """Customer ID, Invoice, Ref. or Kundennummer, but not Invoices, Number of staff or Cost per order."""
    words = words_of(header)
    if not words or "per" in words:
        return False
    last = words[-1]
    inside = IDENTIFIER.found_in(last) and not IDENTIFIER.is_all_of(last)
    named = inside or any(kind.is_singular(last) for kind in (IDENTIFIER, NUMBERED, NUMBERED_THING))
    return named or words[0] == "id"


def names_a_total(label: str) -> bool:
    """Total, All regions or Grand total, but not Total Energies."""
    words = words_of(label)
    if len(words) == 2 and words[0] == "all" and words[1].endswith(("s", "e")):
        return True
    return TOTAL.is_all_of(label) or EVERYTHING.is_all_of(label) or (len(words) > 1 and TOTAL.ends(label))


def is_level(name: str) -> bool:
    """Whether figures under this name can be compared, but not added up."""
    name = _COUNTS.sub("", name)
    if PRICE.found_in(name) and not RATE.found_in(name):
        return not WHOLE.found_in(name)
    return RATE.found_in(name) or MEASUREMENT.found_in(name)


def amount_kind(name: str) -> str:
    """What a name says of figures that add up, or nothing."""
    if COUNT_OF.found_in(name):
        return "quantity"
    kinds = (("profit", PROFIT), ("cost", COST), ("deduction", DEDUCTION))
    if kind := next((kind for kind, words in kinds if words.found_in(name)), ""):
        return kind
    if QUANTITY.found_in(name) and not (AMOUNT.found_in(name) and not WHOLE.found_in(name)):
        return "quantity"
    if REVENUE.found_in(name):
        return "revenue"
    if CURRENCY_CODE.is_all_of(name):  # as likely an exchange rate
        return ""
    if PRIOR.is_all_of(name) or THIS_PERIOD.is_all_of(name):
        return "amount"
    money = (AMOUNT, ACTUAL, PLAN, FORECAST, DEBIT, CREDIT, CURRENCY_CODE, COST_LINE)
    return "amount" if any(words.found_in(name) for words in money) else ""
