"""The words of invoice lists: who owes, by when, and whether it has been paid."""

from core.sheets.language.words._matching import Words

DEBTOR = Words("""
    customer client debtor buyer tenant patient student member payer bill-to billed-to billing-name *kunde
    *debitor debiteur cliente deudor klant klient kund pelanggan musteri *покупател *клиент *дебитор 客户 客戶
    得意先 顧客 請求先 고객 odběratel khách-hàng""")
CREDITOR = Words("""
    supplier vendor creditor payee *lieferant *kreditor fournisseur proveedor acreedor fornecedor fornitore
    leverancier crediteur dostawca leverantor *поставщик *кредитор 供应商 供應商 仕入先 支払先 공급 dodavatel
    tedarikçi pemasok nhà-cung-cấp""")
RECEIVABLE = Words(
    "receivable accrec accreccredit ar sale debtor customer invoice *forderung *ausgangsrechnung 应收 売掛"
)
PAYABLE = Words("""
    payable accpay accpaycredit ap bill purchase creditor supplier vendor *verbindlichkeit *eingangsrechnung
    应付 買掛""")
PARTY = Words("""
    name contact company account party counterparty partner organisation organization firma tiers societe nom
    empresa nombre nome razon-social ragione-sociale kontrahent *контрагент 往来 单位名称 取引先 거래처""")
DUE = Words("""
    due pay-by payable-by deadline maturity *fallig *faellig *zahlungsziel zahlbar echeance date-limite
    vencimiento vence vencimento scadenza *verval *forfall termin splatnost vade jatuh-tempo срок 到期 期日
    期限 만기""")
PAID_ON = Words("""
    paid payment settled cleared clearing received closed *zahlungseingang *zahlungsdatum *zahldatum bezahlt
    *ausgleich paiement reglement paye payee regle pago cobro pagamento pagato betaald *оплат 付款 收款 入金
    支払日""")
TERMS = Words("terms credit-days credit-period *zahlungsziel *zahlungsbedingung plazo prazo delai 账期")
DAYS = Words("days age tage jours dias giorni dagen дней дни 天数 日数")
DAYS_LATE = Words("overdue past late delay *verzug *uberfallig retard atraso mora vencido *просроч 逾期 延滞")
FINISHED = Words("closed complete completed received erledigt")
SETTLED = Words(
    """
    paid settled cleared collected bezahlt beglichen ausgeglichen
    paye payee regle reglee solde soldee pagado pagada cobrado cobrada pago paga quitado liquidado recebido
    pagato pagata saldato betaald voldaan betald zaplacona оплачен оплачено оплачена 已付 已收 已结 済 완납
    opłacona zaplaceno uhrazeno betalt ödendi lunas đã-thanh-toán сплачено encaissé encaissée""",
    FINISHED,
)
YES = Words("yes y true x ja j oui si sim tak да 是")
NO = Words("no n false nein non nao nee nie нет 否")
NOT_YET = Words("not non no nicht un to-be awaiting не nao 未")
IN_PART = Words("""
    part partial partially partly *teil partiel partielle partiellement parcial parcialmente parziale
    *частичн 部分 一部""")
NOT_ISSUED = Words("""
    draft deleted written-off write-off uncollectible quote proforma entwurf brouillon borrador rascunho bozza
    черновик 草稿""")
CREDIT_NOTE = Words("""
    credit cn crn accreccredit accpaycredit overpayment prepayment *gutschrift avoir abono rectificativa
    credito creditnota *возврат 红字 红冲 赤伝""")
CREDITED = Words("credited credit-note credits-applied written-off write-off *gutschrift avoir")
RECEIPT = Words("""
    payment pmt receipt *zahlung paiement reglement pago cobro pagamento recebimento betaling *оплат *платеж
    收款 付款 入金""")
DOCUMENT_KIND = Words("type kind *art typ tipo nature тип вид 类型 区分 種別")
BILL = Words("invoice bill *rechnung facture factura fatura fattura factuur faktura faktur hóa-đơn 发票 請求")
INVOICE_NUMBER = Words("inv document doc num *beleg piece documento счет документ 单据", BILL)
