"""The words that a bank adds to a line, which say how money moved and not whom it was with."""

from core.sheets.language.words._matching import Words

BANK_TERM = Words("""
    pos ach eft bacs chaps sepa fps fpi fpo bgc dd so sto tfr trf xfer wire transfer payment pmt
    pymt purchase debit credit card checkcard visa mastercard maestro contactless recurring online
    web ppd ccd direct faster standing order authorized authorised check cheque chq chk deposit dep
    withdrawal receipt expense bill invoice inv ref reference no id des txn to from on at of the and
    for via by in out incoming outgoing lastschrift basislastschrift uberweisung ueberweisung
    gutschrift kartenzahlung dauerauftrag zahlung rechnung rg an von vir virement prlv prelevement
    cb carte paiement facture remise de du la le transferencia pago compra tarjeta recibo factura en
    pix ted pagamento bonifico betaling incasso оплата покупка перевод платеж 消费 转账 振込""")
LEGAL_FORM = Words("""
    ltd limited llc llp inc incorporated corp corporation co company plc pty gmbh ag kg ug ohg sa sas sarl sl
    srl spa bv nv ab oy ltda ооо ао ип""")
BANK_OWN = Words("""
    fee interest overdraft service-charge bank-charge maintenance-charge *gebuhr *entgelt *zinsen frais agios
    interets comision intereses tarifa juros commissioni *комисси проценты 手续费 利息 手数料""")
STATEMENT = Words("""
    bank statement stmt checking chequing *auszug *umsatze giro releve banque extracto extrato banco estratto
    *выписк 银行 流水 对账单 銀行""")
BOOKS = Words("""
    ledger book cashbook gl journal register accounting quickbooks qb qbo xero sage *buchhaltung
    *kassenbuch *hauptbuch datev compta comptabilite grand-livre libro mayor contabilidad razao
    *учет 日记账 账簿 帳簿 元帳""")
# These are void as sales, but money moved all the same.
MOVED_BACK = Words("refunded returned rembourse 退款")
PAYEE = Words("""
    payee merchant supplier vendor counterparty beneficiary *empfanger *begunstigter beneficiaire beneficiario
    *контрагент *получател 对方 商户""")
