"""The words of bookkeeping: the two sides of a ledger, and the lines of a statement."""

import re
from collections.abc import Sequence

from core.sheets.language.words._labels import MEANS_OF_PAYMENT, UNDONE
from core.sheets.language.words._matching import Words, words_of

REVENUE = Words("""
    sale revenue turnover income takings receipts inflow cash-in billings gmv *umsatz *erlos *einnahme *ertrag
    chiffre-d-affaires ca vente recette revenu produits venta ingreso venda receita faturamento ricavi entrate
    vendite fatturato omzet inkomsten opbrengsten baten przychody omsattning intakter inkomst ciro satis gelir
    pendapatan pemasukan penjualan выручка продажи *доход 销售额 銷售額 销售金额 收入 营收 營收 売上 収入 収益
    매출 수입 *przychód *przychod sprzedaż *tržby tržba *výnos příjem příjmy *försäljning *intäkt *inntekt
    *omsetning *omsætning *indtægt salg myynti *liikevaihto tulot tuotot *bevétel venit venituri vânzări
    încasări hasılat satışlar gelirler doanh-thu thu-nhập πωλήσεις έσοδα *продаж *выручк *дохід виручка *รายได้
    *ยอดขาย *รายรับ الإيرادات إيرادات المبيعات مبيعات הכנסות מכירות facturación incassi ricavo 营业额
    營業額""")
TOP_LINE = Words("""
    revenue sale net-sale net-revenue total-revenue turnover umsatzerlose chiffre-d-affaires выручка 营业收入
    营业总收入 主营业务收入 売上高 매출액""")
SALES_TEAM = Words("sales ventas vendas vente")
TEAM = Words("department dept team division function marketing *abteilung departamento 部门 部門")
TEAM_TOO = Words("marketing advertising payroll payments tax taxes travel insurance mortgage")
PROFIT = Words("""
    profit margin ebit ebitda earnings net-income operating-income net-loss net-result income-before
    ordinary-income net-other-income surplus deficit contribution-margin *gewinn *ergebnis *deckungsbeitrag
    *uberschuss marge benefice resultat beneficio ganancia utilidad margen resultado lucro margem superavit
    utile risultato winst resultaat zysk laba прибыль 利润 利潤 毛利 利益 이익 zisk vinst fortjeneste
    overskudd overskud voitto nyereség eredmény kâr lợi-nhuận keuntungan κέρδος прибуток *กำไร الربح רווח
    marża pretax-income pre-tax-income""")
RESULT = Words("net result net-cash-flow savings")
NET_RESULT = Words("""
    net after-tax for-the-year for-the-period *jahresuberschuss *jahresergebnis neto neta netto liquido
    ejercicio exercicio exercice bersih чистая 净利润 淨利 税后 当期純利益 순이익""")
ON_THE_WAY = Words("operating ordinary other before gross operativo operacional antes avant vor")
LOSS = Words("loss net-loss deficit net-deficit verlust jahresfehlbetrag perte perdida prejuizo убыток")
COST = Words("""
    cost cogs expense expenditure spend spending spent opex overhead outgoing purchase *kosten *aufwand
    *aufwendung *ausgabe *wareneinsatz cout charge depense achat costo coste gasto egreso compra custo despesa
    costi spese uscite uitgaven lasten koszty wydatki kostnader utgift gider biaya beban pengeluaran *расход
    затраты себестоимость 成本 费用 費用 支出 原価 経費 コスト 비용 지출 koszt wydatek *náklad výdaje výdavky
    *kostnad *udgift *omkostning kulut menot kustannukset *költség *kiadás cheltuieli giderler maliyet harcama
    masraf chi-phí giá-vốn hpp έξοδα κόστος δαπάνες *витрат собівартість *ค่าใช้จ่าย *รายจ่าย *ต้นทุน المصروفات
    مصروفات التكلفة تكلفة הוצאות עלות spesa custeio 开支 開支 花费 원가 경비""")
COST_LINE = Words("""
    payments disbursements outflow cash-out salary salaries wage payroll rent mortgage groceries marketing
    advertising utilities electricity depreciation amortization amortisation insurance travel commission tax
    taxes *steuer *miete *gehalt *lohn loyer salaire impot alquiler sueldo impuesto aluguel imposto *налог
    аренда 工资 租金 税 wynagrodzenia czynsz mzdy nájem löner hyra maaş kira gaji sewa lương stipendi affitto
    huur lonen salario salários""")
# Beside these, a salary is coming in.
HOUSEHOLD = Words("""
    groceries mortgage childcare pocket-money savings dining-out eating-out gym lebensmittel supermarket
    supermercado mercado courses-alimentaires boodschappen makan makanan hiburan lazer loisirs ocio freizeit
    entertainment продукты развлечения 食費 餐饮 娱乐 娯楽 식비""")
EARNINGS = Words("""
    salary wage paycheck pay bonus pension gehalt lohn salaire salario sueldo stipendio salaris gaji
    gaji-pokok wynagrodzenie maaş lương зарплата 工资 給料 給与 월급""")
# What is left of these is neither a margin nor a loss.
NOT_SALES = Words(
    "income receipts inflow cash-in salary wage paycheck pay *einnahme entrate recette inkomsten"
)
ASSET = Words("""
    asset aktiva *vermogen actif activo ativo attivo attivita activa aset aktywa *актив 资产 資産 자산
    tillgångar eiendeler eszközök varlıklar tài-sản aktiver *สินทรัพย์ الأصول""")
LIABILITY = Words("""
    liability liabilities passiva *verbindlichkeit passif dettes pasivo passivo passivita kewajiban liabilitas
    pasywa *обязательств *пассив 负债 負債 부채 zobowiązania závazky skulder gjeld kötelezettségek
    yükümlülükler nợ-phải-trả utang hutang *หนี้สิน الخصوم schulden""")
EQUITY = Words("""
    equity net-assets net-worth capital *eigenkapital capitaux-propres patrimonio eigen-vermogen ekuitas
    *капитал 权益 純資産 자본 kapitał-własny vlastní-kapitál eget-kapital egenkapital özkaynaklar
    vốn-chủ-sở-hữu shareholders-funds shareholder-s-funds""")
OWNED = Words("total-assets receivable debtors *forderungen creances 应收 売掛金 资产总计")
OWING = Words("liabilities payable creditors share-capital *verbindlichkeiten 应付 買掛金 负债")
BOTTOM_LINE = Words("""
    profit net-profit gross-profit operating-profit net-income operating-income ebit ebitda net-pay gross-pay
    net-salary gross-salary gewinn resultat-net utilidad-neta lucro-liquido чистая-прибыль
    净利润 当期純利益""")
# The two ways that a trade or an account goes. Their amounts are never added together.
OPPOSITES = (
    (Words("buy bought kauf achat compra 买入"), Words("sell sold verkauf vente venta venda 卖出")),
    (
        Words("ar receivable accounts-receivable debtor forderung 应收"),
        Words("ap payable accounts-payable creditor verbindlichkeit 应付"),
    ),
    (Words("invoice bill rechnung facture factura fatura"), Words("payment zahlung paiement pago pagamento")),
)
PART_OF_SIDE = Words("""
    current fixed other long-term short-term intangible tangible net less circulante corriente fijo *umlauf
    *anlage *оборотн 流动 固定 流動 其他 share""")
REVERSAL = Words("""
    refund return reversal chargeback dispute credit-note credit-memo gutschrift *ruckzahlung *erstattung
    avoir remboursement devolucion reembolso estorno возврат 退货 退款 返品""")
PAYOUT = Words("""
    payout transfer withdrawal withdraw *auszahlung *abbuchung virement retiro saque 提现 retirada
    transferidos transferido prelievo opname""")
EXCHANGE = Words("""
    conversion exchange *umrechnung conversione conversao *omrekening przewalutowanie *конверта 兑换""")
NOT_DUE = Words("""
    current not-due not-yet-due nicht-fallig non-echu corriente por-vencer a-vencer 未到期 niet-vervallen
    a-scadere no-vencido belum-jatuh-tempo trong-hạn""")

_DEBIT = Words("""
    debit dr db dbit debet soll debe debito dare borc *дебет 借方 차변 obciążenie obciążenia winien má-dáti
    tartozik terhelés ghi-nợ phát-sinh-nợ χρέωση *เดบิต مدين חובה""")
_CREDIT = Words("""
    credit cr crdt kredit haben haber credito avere alacak *кредит 贷方 貸方 대변 uznanie uznania követel
    jóváírás ghi-có phát-sinh-có πίστωση *เครดิต دائن זכות""")
_OUTWARD = Words("""
    out outbound outflow outgoing withdrawal withdrawn payments spent issued *ausgang *auszahlung *abgang
    *belastung af uit sortie salida cargo retiro saida pagamento uscita addebiti uttag keluar *списани 出库
    retirada *entnahme retrait prelievo *выдач 出庫 出金 支取 支払 引出 출금 rozchód wypłaty výdej výběr çıkış
    çıkan xuất ieșiri plăți vybytie *выбыти видаток *ถอน kiadva abgänge payout disbursement décaissement""")
_INWARD = Words("""
    in inbound inflow incoming deposit receipt received lodgement *eingang *einzahlung *zugang *gutschrift bij
    entree entrada abono deposito recebimento entrata accrediti insattning masuk *приход *поступлени restock
    replenishment resupply ressuprimento reposicao reposicion reabastecimiento reapprovisionnement *зачислени
    *пополнени 入库 入庫 入金 存入 預り 預入 입금 wpłata wpłaty wpływy vklad giriş giren nhập intrări
    надходження прихід *ฝาก zugänge collection payin pay-in cobro encaissement incasso""")
_INITIALS = {
    **dict.fromkeys(("d", "s", "借"), "debit"), **dict.fromkeys(("c", "k", "h", "贷", "貸"), "credit"),
    **dict.fromkeys(("-", "支"), "out"), **dict.fromkeys(("+", "收"), "in"),
}  # fmt: skip
SIDE_HEADER = Words("""
    type typ tipo sign side sens direction indicator ind mark debit credit debet dr cr dc d-c c-d soll
    haben sh s-h natureza 方向 借贷""")
NEITHER = Words("""
    transfer neutral other adjustment opening balance *umbuchung transferencia перевод 不计 其他 转账 振替""")
_JOINED = re.compile(r"[&/及与]|\b(and|und|et|y|e|en|и)\b", re.IGNORECASE)
_NUMBERING = re.compile(
    r"^\W*(?:[一二三四五六七八九十]+、|(?:\d+|[IVX]+|[A-Z])[.)、]\s|\(?[-+=]\)?\s)?\s*|\s*(?:（.{6,}）|[:：])$"
)


def line_side(label: str) -> str:
    """revenue or cost, where a title or a label plainly says which."""
    earns, spends = REVENUE.found_in(label), COST.found_in(label)
    if PROFIT.found_in(label) or (
        earns and spends and _JOINED.search(label) and not SALES_TEAM.found_in(label)
    ):
        return ""
    # Rent income is income, but Income tax and Sales commission aren't.
    if spends or (earns and COST_LINE.found_in(label) and not REVENUE.ends(label)):
        return "cost"
    return "revenue" if earns else ""


def are_account_classes(labels: Sequence[str]) -> bool:
    """Asset, Liability and the like, and little else."""
    known = sum(any(w.found_in(x) for w in (ASSET, LIABILITY, EQUITY, REVENUE, COST)) for x in labels)
    return known >= 0.75 * len(labels) and all(any(map(side.found_in, labels)) for side in (ASSET, LIABILITY))


def side_of(header: str) -> str:
    """debit, credit, out or in, where a header names one side and not the other."""
    kinds = {"debit": _DEBIT, "credit": _CREDIT, "out": _OUTWARD, "in": _INWARD}
    found = [side for side, words in kinds.items() if words.found_in(header)]
    found += {"cost": ["out"], "revenue": ["in"]}.get(line_side(header), [])
    if len(found) > 1 and "in" in words_of(header)[:-1]:  # Debit in EUR
        found.remove("in")
    return found[0] if found and len({side in ("debit", "out") for side in found}) == 1 else ""


def is_sentence(label: str) -> bool:
    """One that describes its row may mention sales or charges in passing."""
    return len(label.split()) > 4 and not REVENUE.is_all_of(label.split()[0])


def names_refunds(header: str) -> bool:
    return REVERSAL.found_in(header) or UNDONE.found_in(header)


def without_side(header: str) -> str:
    for words in (_DEBIT, _CREDIT, _OUTWARD, _INWARD, COST, REVENUE):
        header = words.removed_from(header)
    return header


def mark_side(label: str, initials: bool) -> str:
    """The same for a value in a column of marks, where one letter counts only if `initials` may."""
    if len(label) == 1:
        return _INITIALS.get(label.casefold(), "") if initials else ""
    if MEANS_OF_PAYMENT.found_in(label) and not _OUTWARD.is_all_of(label):
        return ""
    return side_of(label) if line_side(label) or initials or not without_side(label) else ""


def without_numbering(label: str) -> str:
    return _NUMBERING.sub("", label) or label
