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
    mom yield score rating nps csat satisfaction probability ctr cpc cpm roi roas arpu aov eps dso occupancy
    utilization utilisation conversion revpar adr fx *quote *anteil *prozent *durchschnitt pro *steuersatz
    *stundensatz taux moyen moyenne tasa porcentaje promedio medio media taxa aliquota percentual tasso
    percentuale note bewertung ставка процент доля курс *средн 率 比例 占比 平均 均价 人均 指数 评分 得分 割合
    평균 비율 漲跌 涨跌 procent procento prosent oran oranı yüzde ortalama persen persentase rata-rata tỷ-lệ
    trung-bình stawka sazba průměr średnia gemiddeld moy *ร้อยละ نسبة *faktor factor *wechselkurs
    tipo-de-cambio cambio""")
# In a title, "per region" and "at current prices" say nothing against adding up.
ABOUT_LEVELS = Words("""
    % percent percentage rate ratio average mean median index score rating price temperature per-capita
    per-person per-head per-unit per-hour per-share per-100 per-1000 per-1 life-expectancy *durchschnitt
    *preis taux prix tasa precio 率 平均 人均 指数 价格 价格""")
PERCENT = Words("% pct percent percentage")
FRACTION = Words(
    """
    margin discount occupancy conversion share utilization utilisation ctr defect
    scrap churn retention attrition bounce return-rate error-rate win-rate tax-rate interest-rate 率""",
    PERCENT,
)
EACH = Words("""
    unit each list retail msrp rrp mrp unitaire unitario unitaria unitar *einzel *stuck satuan birim 单价 単価
    단가 jednostkowa jednostkowy jedn jednotková za-kus za-ks styck đơn-giá за-единицу за-ед за-шт *หน่วย""")
PRICE = Words("""
    price unit-cost cost-each unit-value unit-amount msrp rrp mrp tariff *preis *stuckkosten prix pu unitaire
    precio pvp unitario preco prezzo *prijs cena pris hinta fiyat harga цена ціна 价 價 単価 価格 가격 단가
    fiyatı ceny cenę preț *egységár đơn-giá giá-bán giá-nhập giá-mua τιμή *ราคา السعر سعر מחיר *styckpris
    *enhetspris *hinta pmp cump p-u v-unit vlr-unit vl-unit valor-unit costo-unit custo-unit unit-rate
    cost-per-unit cost-per-item cost-per-piece average-cost avg-cost costo-promedio custo-medio""")
AT_COST = Words("""
    cost purchase buy buying wholesale *einkauf ek achat cout costo coste compra custo acquisto inkoop beli
    *закуп *себестоим 进价 成本 仕入 原価 zakupu nákupní inköp innkjøp alış maliyet giá-nhập giá-vốn giá-mua
    modal pokok *ต้นทุน pmp cump 采购 進價 매입""")
HOURS = Words("""
    hours hrs stunden heures horas ore uren часы 工时 小时 *stunden godziny godzin hodiny hodin timmar timer
    tunnit tuntia saat jam giờ ώρες часов години 時間 시간""")
HOURLY_RATE = Words("rate hourly-rate bill-rate billing-rate pay-rate rate-per-hour taux-horaire stundensatz")
QUOTE = Words("""
    close open high low bid ask nav *kurs cours cierre 收盘 收盤 开盘 開盤 最高 最低 終値 始値 종가""")
CLOSE = Words("close *schluss cierre 收盘 收盤 終値 종가")
MEASUREMENT = Words("""
    age reading expectancy exam quiz gpa rank ranking grade level temperature temp humidity pressure speed
    height width length depth latitude longitude lat lon lng min max minimum maximum lower upper std stdev
    error deviation days tenure years lead-time reorder threshold limit odometer terms hourly cumulative
    running ytd bmi size priority star alter edad idade eta *temperatur temperatura rang minimo maximo
    *mindest acumulado resolution resolve response-time first-response wait waiting handle-time handling-time
    turnaround cycle-time latency delay time-to hours-to minutes-to aht delai dias jours возраст 年龄 年齢
    温度 気温 排名 累计 累計 나이 wiek věk leeftijd ålder yaş umur usia tuổi вік dni dní dagen gün hari giorni
    дней дни mini maxi anciennete antigüedad seuil umbral soglia *schwelle limite""")
NO_TRUE_ZERO = Words("% temp *temperatur rank ranking nps 温度 気温")
FLOW = Words("hours new added change movement sold received issued salary pay wage in out")
BALANCE = Words("""
    balance bal *saldo *kontostand solde bakiye zustatek остаток залишок 余额 餘額 结余 残高 잔액 zůstatek
    zostatok egyenleg bakiyesi số-dư υπόλοιπο *остат *คงเหลือ الرصيد رصيد יתרה behållning beholdning encours
    sold-final sold-curent""")
GOODS = Words("""
    stock on-hand inventory available *bestand existencia estoque giacenza voorraad stok остаток залишок 库存
    庫存 结存 在庫 재고 stan-magazynowy zapas zapasy zásoba skladem lager *lagersaldo varasto készlet stoc
    tồn-kho persediaan inventario inventaire απόθεμα *остат наличии *คงเหลือ المخزون מלאי disponible
    disponibile disponível 存量 存货 tồn-cuối tồn-đầu lượng-tồn sl-tồn""")
STOCK = Words(
    "headcount fte employee staff population pop mrr arr aum subscriber outstanding backlog effectif 人口",
    BALANCE,
    GOODS,
)
OPENING = Words("""
    opening beginning starting initial previous *anfang *eroffnung *vortrag inicial anterior iniziale awal
    *начал *входящ 期初 年初 期首 前月 początkowy początkowe počáteční ingående nyitó devir açılış đầu-kỳ
    apertura ouverture *початок""")
CLOSING = Words("""
    closing ending end final current *ende *bestand atual actual akhir *конец *конеч 期末 结存 końcowy końcowe
    konečný utgående záró kapanış cuối-kỳ cierre clôture *кінець""")
DEDUCTION = Words("""
    discount tax taxes vat gst refund return rebate shipping freight fee tip pension deduction withholding
    *rabatt *steuer mwst ust tva iva btw icms impuesto imposto descuento desconto remise rabais frete ндс ндфл
    *скидк *комисси 税 折扣 手续费 podatek rabat dph sleva moms mva alv áfa kdv vergi iskonto indirim ppn pph
    pajak diskon potongan thuế chiết-khấu giảm-giá φπα пдв знижка *ภาษี *ส่วนลด الضريبة ضريبة خصم igv isr inss
    irrf irpf korting sconto imposta retención *удержан 扣款 扣除 控除 공제""")
DISCOUNT = Words("""
    discount *rabatt rabais remise descuento desconto sconto *скидк 折扣 割引 rabat sleva iskonto indirim
    diskon chiết-khấu korting знижка""")
FEE = Words("""
    fee commission *gebuhr frais comision tarifa taxa tariffa kosten *комисси 手续费 服务费 手数料 prowizja
    opłata poplatek avgift gebyr komisyon comissão commissione""")
WORTH = Words("""
    amount amt value worth valuation *betrag *wert montant valeur importe monto valor valore importo bedrag
    waarde kwota wartosc castka belopp belop belob summa tutar nilai nominal сумма сума стоимость 金额 金額
    总额 總額 발생액 금액 *kwota *wartość hodnota suma *belopp *beløp *beløb összeg érték valoare tutarı bedel
    số-tiền thành-tiền tổng-tiền tiền giá-trị ποσό αξία вартість *сумм *จำนวนเงิน *มูลค่า المبلغ مبلغ القيمة
    قيمة סכום vlr vl mnt 价值 價值 货值 款项""")
_SUMS = Words("""
    total sum subtotal net gross payment paid salary wage pay payroll premium donation fund funding grant
    proceeds netto brutto ht ttc neto bruto liquido *summe *gesamt totale totaal *gehalt *lohn salaire salario
    sueldo gaji jumlah итого *зарплат оклад начислено 合计 合計 工资 发生额 給与 支給 razem celkem totalt
    yhteensä összesen toplam tổng σύνολο всего всього разом *รวม الإجمالي إجمالي المجموع wynagrodzenie mzda
    lønn palkka bér salariu maaş ücret lương upah stipendio retribuzione remuneración remuneração imponibile
    总计 總計 小计 합계 급여""")
VALUE = Words("value obs-value wert valeur valor valore значение 数值 値")
QUANTITY = Words("""
    qty quantity unit count volume sold orders hours hrs minutes duration visit visitor click impression
    session piece pcs conversions shares cases items passengers tonnes tons kg kwh litres liters miles km
    *menge *anzahl stuck stunden *dauer quantite qte heures duree cantidad cant unidades horas duracion
    quantidade qnt qtd qtde quantita qta aantal uren adet miktar antal ilosc количество кол-во 数量 數量 销量
    人数 件数 成交量 張數 個数 工时 时长 수량 množství počet ks mennyiség darab cantitate bucăți adedi miktarı
    số-lượng kuantitas määrä kpl antall ποσότητα кількість *จำนวนชิ้น الكمية كمية כמות qté piezas pezzi ore
    godziny hodiny timmar saat часы часов *stunden 时数 時間数 稼働時間 労働時間 stk *трудоемкост *трудозатрат
    terjual""")
HOW_MUCH = Words("amount jumlah")
EFFORT = Words("time estimate hours points votes work")
WHOLE = Words("""
    total totale totaal sum grand *gesamt *summe extended line ttc итого всего 合计 合計 总 總 総 합계 razem
    celkem totalt yhteensä összesen toplam tổng σύνολο всього разом *รวม الإجمالي إجمالي المجموع""")
GROSS = Words("""
    gross total-earnings total-pay brutto brut bruto bruta lordo proventos percepciones devengado *brutto
    начислено 应发 應發 総支給 支給合計 bruttó hrubá brüt kotor tổng-thu-nhập нараховано 지급총액 税前""")
PAY = Words("""
    salary wage pay payroll earnings *gehalt *lohn salaire paie salario sueldo nomina folha stipendio gaji
    *зарплат оклад начислено 工资 薪 应发 实发 給与 支給 급여 wynagrodzenie płace mzda lønn palkka salariu
    maaş bordro lương upah salaris retribuzione remuneración remuneração planilla *เงินเดือน الراتب راتب""")
NET_PAY = Words("""
    net take-home *netto neto liquido *auszahl к-выплате к-выдаче на-руки 实发 實發 差引支給 실수령 nettó
    čistá bersih diterima thực-lĩnh thực-nhận thực-lãnh do-wypłaty до-виплати ödenecek a-pagar a-receber
    a-payer 差引 in-hand""")
YEARLY = Words("annual yearly annum ctc *jahres annuel anual annuo *годов 年薪 年収")
ACTUAL = Words("""
    *istkosten actual act ist reel realise real realizado executado ejecutado consuntivo realisatie werkelijk
    realisasi факт 实际 實際 决算 実績 決算 실적 wykonanie skutečnost utfall faktisk toteuma tény realizat
    gerçekleşen thực-tế thực-hiện effettivo исполнено исполнение aktual done""")
PLAN = Words("""
    *budget *plankosten budgeted bud plan planned target quota goal allocated prevu previsto presupuesto
    presupuestado orcamento orcado planejado preventivo begroting begroot anggaran план бюджет 预算 預算 予算
    计划 目标 目標 цель 예산 budżet rozpočet budsjett budjetti terv buget bütçe planlanan ngân-sách kế-hoạch
    dự-toán rencana προϋπολογισμός заложено *запланир утверждено *งบประมาณ الميزانية previsionnel geplant todo
    to-do""")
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
    estoque-minimo stock-minimum 安全库存 発注点 seuil punto-de-reorden punto-de-pedido ponto-de-pedido
    scorta-minima stok-minimum minimumvoorraad stan-minimalny неснижаемый 안전재고""")
OWED = Words("""
    due outstanding open owed owing unpaid remaining overdue pending *offen restant reste pendiente pendente
    aberto openstaand *долг *задолжен 未付 未收 欠款 encours impayé adeudo deuda por-cobrar por-pagar devedor
    insoluto residuo do-zapłaty zaległość pozostało dluh kalan còn-lại còn-nợ công-nợ sisa tunggakan piutang
    борг 未払 未収 미수""")
LATE = Words("overdue past late vencido")
PAID = Words("""
    paid received payment bezahlt gezahlt paye regle pagado cobrado pago recebido pagato оплачено 已付 已收
    abonado betaald zapłacono zaplaceno uhrazeno betalt ödenen đã-thanh-toán đã-trả đã-thu dibayar terbayar
    сплачено versato 入金済""")

# A conversion or a share is a rate, but several are a count.
_COUNTS = re.compile(r"\b(conversions|shares)\b", re.IGNORECASE)
_POINT = Words("point level threshold min minimum")
_SO_FAR = Words("to date so far already cash invoice bereits deja ya ja gia уже")
_OF_ONE = Words("per pro unit-rate avg average medio moyen promedio")
_OUTLAY = Words("spend")  # as on advertising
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
        r"\b([cs]/|in[ck]|ex|before|after|with|con|sin|(mit|ohne|avec|hors|com|sem|с|без)\b)|[含未]税|税[込抜]",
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
    if _OUTLAY.found_in(name):
        return False
    name = re.sub(r"\(.{1,4}\)", "", name)  # its currency
    for words in (COST, WHOLE, WORTH, CURRENCY_CODE, _OF_ALL_GOODS):
        name = words.removed_from(name)
    return name in ("", "n", "en")  # or just the ending of a German plural


def names_a_reorder_point(name: str) -> bool:
    """A reorder quantity is how many to order, and not when."""
    to_order = "reorder" in words_of(name) and QUANTITY.found_in(name) and not _POINT.found_in(name)
    return REORDER.found_in(name) and amount_kind(name) != "amount" and not to_order


def is_all_that_was_paid(name: str) -> bool:
    """Amount paid or Received to date, but not Tax paid."""
    for words in (PAID, WHOLE, WORTH, CURRENCY_CODE, _SO_FAR):
        name = words.removed_from(name)
    return len(name) < 3


def is_price(name: str) -> bool:
    """Cost per unit and Average price, but not Price index."""
    return PRICE.found_in(name) and not RATE.found_in(_OF_ONE.removed_from(name))
