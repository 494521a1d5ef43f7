"""Words for what a figure is: an amount, a count, a price, a balance or a plan."""

import re
from functools import lru_cache
from typing import Literal

from core.sheets.language.words._books import COST, COST_LINE, PROFIT, REVENUE, side_of
from core.sheets.language.words._labels import CURRENCY_CODE
from core.sheets.language.words._matching import Words, words_of

COUNT_OF = Words("number-of no-of num-of #-of numero-de nombre-de numero-di")
RATE = Words("""
    % pct percent percentage rate ratio share per cpi percap capita avg average mean median index growth yoy
    mom yield score rating nps csat satisfaction probability ctr cpc cpm roi roas arpu aov eps dso
    occupancy utilization utilisation conversion revpar adr fx *quote *anteil *prozent *durchschnitt pro
    *steuersatz *stundensatz taux moyen moyenne tasa porcentaje promedio medio media taxa aliquota
    percentual tasso percentuale note bewertung ставка процент доля курс *средн 率 比例 占比 平均 均价
    人均 指数 评分 得分 割合 평균 비율 漲跌 涨跌""")
# In a title, "per region" and "at current prices" say nothing against adding up.
ABOUT_LEVELS = Words("""
    % percent percentage rate ratio average mean median index score rating price temperature per-capita
    per-person per-head per-unit per-hour per-share per-100 per-1000 per-1 life-expectancy *durchschnitt
    *preis taux prix tasa precio 率 平均 人均 指数 价格 价格""")
FRACTION = Words("""
    % pct percent percentage margin discount occupancy conversion share utilization utilisation ctr defect
    scrap churn retention attrition bounce return-rate error-rate win-rate tax-rate interest-rate 率""")
EACH = Words("""
    unit each list retail msrp rrp mrp unitaire unitario unitaria unitar *einzel *stuck satuan birim 单价 単価
    단가""")
PRICE = Words("""
    price unit-cost cost-each unit-value unit-amount msrp rrp mrp tariff *preis *stuckkosten prix pu
    unitaire precio pvp unitario preco prezzo *prijs cena pris hinta fiyat harga цена ціна 价 價 単価 価格
    가격 단가""")
AT_COST = Words("""
    cost purchase buy buying wholesale *einkauf ek achat cout costo coste compra custo acquisto inkoop beli
    *закуп *себестоим 进价 成本 仕入 原価""")
HOURS = Words("hours hrs stunden heures horas ore uren часы 工时 小时")
HOURLY_RATE = Words("rate hourly-rate bill-rate billing-rate pay-rate rate-per-hour taux-horaire stundensatz")
QUOTE = Words("""
    close open high low bid ask nav *kurs cours cierre 收盘 收盤 开盘 開盤 最高 最低 終値 始値 종가""")
CLOSE = Words("close *schluss cierre 收盘 收盤 終値 종가")
MEASUREMENT = Words("""
    age reading expectancy exam quiz gpa rank ranking grade level temperature temp humidity pressure
    speed height width length depth latitude longitude lat lon lng min max minimum maximum lower upper
    std stdev error deviation days tenure years lead-time reorder threshold limit odometer terms hourly
    cumulative running ytd bmi size priority star alter edad idade eta *temperatur temperatura rang minimo
    maximo *mindest acumulado resolution resolve response-time first-response wait waiting handle-time
    handling-time turnaround cycle-time latency delay time-to hours-to minutes-to aht delai dias jours
    возраст 年龄 年齢 温度 気温 排名 累计 累計 나이""")
NO_TRUE_ZERO = Words("% temp *temperatur rank ranking nps 温度 気温")
FLOW = Words("hours new added change movement sold received issued salary pay wage in out")
BALANCE = Words("""
    balance bal *saldo *kontostand solde bakiye zustatek остаток залишок 余额 餘額 结余 残高 잔액""")
GOODS = Words("""
    stock on-hand inventory available *bestand existencia estoque giacenza voorraad stok остаток залишок
    库存 庫存 结存 在庫 재고""")
STOCK = Words("""
    balance bal stock on-hand inventory headcount fte employee staff population pop mrr arr aum subscriber
    outstanding backlog *saldo *bestand *kontostand solde bakiye zustatek effectif existencia estoque giacenza
    voorraad stok остаток залишок 余额 餘額 结余 结存 库存 庫存 在庫 残高 人口 잔액 재고""")
OPENING = Words("""
    opening beginning starting initial previous *anfang *eroffnung *vortrag inicial anterior iniziale awal
    *начал *входящ 期初 年初 期首 前月""")
CLOSING = Words("closing ending end final current *ende *bestand atual actual akhir *конец *конеч 期末 结存")
DEDUCTION = Words("""
    discount tax taxes vat gst refund return rebate shipping freight fee tip pension deduction withholding
    *rabatt *steuer mwst ust tva iva btw icms impuesto imposto descuento desconto remise rabais frete ндс
    ндфл *скидк *комисси 税 折扣 手续费""")
DISCOUNT = Words("discount *rabatt rabais remise descuento desconto sconto *скидк 折扣 割引")
FEE = Words("fee commission *gebuhr frais comision tarifa taxa tariffa kosten *комисси 手续费 服务费 手数料")
WORTH = Words("""
    amount amt value worth valuation *betrag *wert montant valeur importe monto valor valore importo bedrag
    waarde kwota wartosc castka belopp belop belob summa tutar nilai nominal сумма сума стоимость 金额 金額
    总额 總額 발생액 금액""")
_SUMS = Words("""
    total sum subtotal net gross payment paid salary wage pay payroll premium donation fund funding grant
    proceeds netto brutto ht ttc neto bruto liquido *summe *gesamt totale totaal *gehalt *lohn salaire salario
    sueldo gaji jumlah итого *зарплат оклад начислено 合计 合計 工资 发生额 給与 支給""")
VALUE = Words("value obs-value wert valeur valor valore значение 数值 値")
QUANTITY = Words("""
    qty quantity unit count volume sold orders hours hrs minutes duration visit visitor click impression
    session piece pcs conversions shares cases items passengers tonnes tons kg kwh litres liters miles km
    *menge *anzahl stuck stunden *dauer quantite qte heures duree cantidad cant unidades horas duracion
    quantidade qnt qtd qtde quantita qta aantal uren adet miktar antal ilosc количество кол-во 数量 數量 销量
    人数 件数 成交量 張數 個数 工时 时长 수량""")
EFFORT = Words("time estimate hours points votes work")
WHOLE = Words("""
    total totale totaal sum grand *gesamt *summe extended line ttc итого всего 合计 合計 总 總 総 합계""")
GROSS = Words("""
    gross total-earnings total-pay brutto brut bruto bruta lordo proventos percepciones devengado *brutto
    начислено 应发 應發 総支給 支給合計""")
PAY = Words("""
    salary wage pay payroll earnings *gehalt *lohn salaire paie salario sueldo nomina folha stipendio gaji
    *зарплат оклад начислено 工资 薪 应发 实发 給与 支給 급여""")
NET_PAY = Words(
    "net take-home *netto neto liquido *auszahl к-выплате к-выдаче на-руки 实发 實發 差引支給 실수령"
)
YEARLY = Words("annual yearly annum ctc *jahres annuel anual annuo *годов 年薪 年収")
ACTUAL = Words("""
    *istkosten
    actual act ist reel realise real realizado executado ejecutado consuntivo realisatie werkelijk realisasi
    факт 实际 實際 决算 実績 決算 실적""")
PLAN = Words("""
    *budget *plankosten
    budgeted bud plan planned target quota goal allocated prevu previsto presupuesto presupuestado
    orcamento orcado planejado preventivo begroting begroot anggaran план бюджет 预算 預算 予算 计划 目标 目標
    цель 예산""")
TARGET = Words("target quota goal *ziel objectif objetivo meta obiettivo 目标 目標")
FORECAST = Words("forecast fcst projected estimate estimated expected soll prognose prevision 预测 予測")
CHANGE = Words("vs variance var diff difference delta change growth over under *abweichung")
VARIANCE = Words("""
    variance var diff difference delta change remaining vs over-budget prior previous last-year py ly
    *abweichung *differenz *vorjahr ecart variacion variacao diferencia diferenca *отклонен 差异 差額 差额
    差異""")
PRIOR = Words("""
    prior previous prior-year previous-year last-year prior-month previous-month last-month py ly *vorjahr
    去年 上年 上期 前年 前期""")
THIS_PERIOD = Words("this-year current-year this-month current-month 今年 本年 本期 当期")
TO_DATE = Words("ytd")
REORDER = Words("""
    reorder min-stock minimum-stock safety-stock min-qty min-level *mindestbestand *meldebestand stock-minimo
    estoque-minimo stock-minimum 安全库存 発注点""")
OWED = Words("""
    due outstanding open owed owing unpaid remaining overdue pending *offen restant reste pendiente pendente
    aberto openstaand *долг *задолжен 未付 未收 欠款""")
LATE = Words("overdue past late vencido")
PAID = Words(
    "paid received payment bezahlt gezahlt paye regle pagado cobrado pago recebido pagato оплачено 已付 已收"
)

# A conversion or a share is a rate, but several are a count.
_COUNTS = re.compile(r"\b(conversions|shares)\b", re.IGNORECASE)
_OF_ALL_GOODS = Words("of goods sold sale product production purchase operating des de la 销售 营业 売上")


def is_level(name: str) -> bool:
    """Whether figures under this name can be compared, but not added up."""
    name = _COUNTS.sub("", name)
    if PRICE.found_in(name) and not RATE.found_in(name):
        return not WHOLE.found_in(name)
    # Hours per week and Cost per month are still hours and costs, but Max hours are not.
    per_period = re.search(r"\bper (day|week|month|year|annum)\b", name, re.IGNORECASE)
    return (RATE.found_in(name) and not (per_period and amount_kind(name))) or MEASUREMENT.found_in(name)


@lru_cache(maxsize=4096)
def amount_kind(name: str) -> Literal["", "quantity", "profit", "cost", "deduction", "revenue", "amount"]:
    """What a name says of figures that add up, or nothing."""
    if COUNT_OF.found_in(name):
        return "quantity"
    if PROFIT.found_in(name):
        return "profit"
    if COST.found_in(name) and not QUANTITY.found_in(name):
        return "cost"
    # Total incl. tax is no tax.
    if DEDUCTION.found_in(name) and not re.search(
        r"\b(in[ck]|ex|before|after|with|con|sin|(mit|ohne|avec|hors|com|sem|с|без)\b)|[含未]税|税[込抜]",
        name,
        re.I,
    ):
        return "deduction"
    if QUANTITY.found_in(name) and not WORTH.found_in(name):
        return "quantity"
    if REVENUE.found_in(name):
        return "revenue"
    if CURRENCY_CODE.is_all_of(name):  # as likely an exchange rate
        return ""
    money = (WORTH, _SUMS, ACTUAL, PLAN, FORECAST, CURRENCY_CODE, COST_LINE)
    named = PRIOR.is_all_of(name) or THIS_PERIOD.is_all_of(name) or side_of(name) in ("debit", "credit")
    return "amount" if named or any(words.found_in(name) for words in money) else ""


def is_held(name: str) -> bool:
    """Units in stock, but not Stock in."""
    flow = FLOW.found_in(re.sub(r"\bin (?=\w)", "", " ".join(words_of(name))))
    return STOCK.found_in(name) and not flow


def is_money(name: str) -> bool:
    """Stock value and Bank balance, but not Stock balance."""
    held = BALANCE.found_in(name) and not GOODS.found_in(name) and not QUANTITY.found_in(name)
    return held or any(words.found_in(name) for words in (WORTH, COST, REVENUE, CURRENCY_CODE, OWED))


def is_whole_cost(name: str) -> bool:
    """Cost or Total cost of goods, but not Shipping cost."""
    for words in (COST, WHOLE, WORTH, CURRENCY_CODE, _OF_ALL_GOODS):
        name = words.removed_from(name)
    return name in ("", "n", "en")  # or just the ending of a German plural
