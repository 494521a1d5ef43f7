"""Words for what a row is about: its codes, dates, status and unit."""

from core.sheets.language._currencies import FAMILIAR_CODES
from core.sheets.language.words._matching import Words, words_of

IDENTIFIER = Words("""
    id code zip zipcode postcode *postal phone tel telephone mobile fax sku ean upc gtin isbn iban ref
    reference key uuid guid serial barcode cost-center cost-centre *nummer *kostenstelle plz blz codigo cod
    codice cep cpf cnpj nif rfc dni nit siret fips hsn pan uan ssn kod kode folio matricula matricule
    referencia telefono telefone код инн кпп бик артикул 编号 編號 代码 代碼 编码 单号 單號 序号 序號 行次
    工号 账号 卡号 流水号 凭证号 电话 邮编 番号 コード 번호 코드 ид numer číslo kód kodu nomor azonosító szám
    κωδικός *รหัส *เลขที่ رقم كود nip regon ičo dič ico siren ruc cuit nik npwp tckn mst ncm cfop hs-code clave
    chave matrícula teléfono celular telefon telp sđt điện-thoại телефон штрихкод окпо єдрпоу pesel 条码
    身份证 货号 품번 mã-đơn mã-hàng mã-sp mã-nv mã-kh mã-số mã-hd mã-sản-phẩm mã-nhân-viên mã-khách mã-hóa-đơn
    mã-vt mã-giao-dịch""")
# First in a header, these make a code of whatever follows: id_venta.
CODE_OF = Words("id cod codigo codice kod kode folio nro numero код номер numer číslo nomor clave")
NUMBERED = Words("no nr num number # numero n° nº № номер lp stt sl sr nro sıra sorszám п-п α-α s-no sno")
# Last in a header, and in the singular, these stand for their numbers.
NUMBERED_THING = Words("account acct invoice order card tracking")
POSITION = Words("rank seq line row")
# A column of whole numbers under one of these alone names the thing, and doesn't count it.
THING = Words("""
    account acct gl konto gegenkonto compte cuenta conta conto rekening счет store shop branch dept department
    order invoice customer client vendor supplier employee item product line row index unnamed ticket batch
    lot room floor version class type status region zone category respondent voucher journal cost-center
    cost-centre profit-center profit-centre sales-order sales-rep entry document po transaction unit check
    cheque beleg pos factura facture pedido documento asiento piece artikel article articulo artículo artigo
    produto producto produit cliente kunde fornecedor proveedor tienda loja filial sucursal ruta zona almacén
    lote orden commande ordine nota faktura rechnung участок склад магазин""")
DATE = Words("""
    date datum fecha data dato tarih tanggal дата 日期 日付 날짜 일자 päivä päivämäärä dátum ngày tarihi tgl
    ημερομηνία *วันที่ التاريخ تاريخ תאריך""")
YEAR = Words("year yr fy jahr annee an ano anno jaar rok tahun год 年 년 vuosi yıl năm рік")
MONTH = Words("""
    month mth mon period monat mois mes mese maand bulan месяц 月 월 miesiąc měsíc månad måned kuukausi hónap
    luna ay tháng місяць""")
CALENDAR = Words("""
    year yr fy month week wk weekday day quarter qtr period hour date jahr monat woche tag quartal annee mois
    semaine jour ano mes dia semana trimestre anno mese jaar maand tahun bulan год месяц день 年 月 日 周 季度
    年份 月份 年度 년 월 rok miesiąc měsíc månad måned vuosi hónap yıl ay tháng năm рік місяць""")
WEEKDAY = Words("""
    mon tue wed thu thur fri sat sun monday tuesday wednesday thursday friday saturday sunday montag dienstag
    mittwoch donnerstag freitag samstag sonntag lunes martes miercoles jueves viernes sabado domingo""")
# Such a date describes its row, and is not when the row's figures happened.
SIDE_DATE = Words("""
    birth born dob hire hired joined joining since start end expiry expires expiration due last updated
    modified founded built renewal term termination *geburt *eintritt *fallig naissance echeance nacimiento
    vencimiento nascimento vencimento admissao validade scadenza рождения 出生 入职 dernier dernière último
    última letzte letzter laatste ostatni *последн 最后 最終 *actualiza *atualiza contratación ingreso-laboral
    embauche assunzione urodzenia zatrudnienia doğum lahir ngày-sinh приема найма 生年月日 入社 vervaldatum
    termin splatnost vade jatuh-tempo""")
ARRIVAL = Words("""
    received receipt delivery arrival restock restocked purchase purchased added *eingang *liefer reception
    livraison entrada ingreso compra masuk *поступлен 入库 入庫 入荷 입고""")
REVISED = Words("updated modified revised changed *geandert modifie actualizado atualizado 更新")
FREE_TEXT = Words("""
    description desc comment note memo remark narrative narration particulars detail address email url
    feedback first-name last-name surname summary *bemerkung *beschreibung *verwendungszweck libelle
    descripcion descricao descrizione omschrijving observaciones observacao keterangan описание назначение
    примечание комментарий 备注 備考 摘要 opis uwagi tytuł popis poznámka beskrivning beskrivelse kuvaus
    leírás megjegyzés descriere açıklama deskripsi uraian catatan diễn-giải ghi-chú nội-dung περιγραφή опис
    призначення *รายละเอียด البيان الوصف commentaire remarque causale 적요 비고""")
PART_OF_NAME = Words("""
    first-name last-name firstname lastname given-name family-name surname vorname nachname prenom apellido
    sobrenome cognome voornaam achternaam фамилия имя""")
DOCUMENT = Words("""
    order invoice receipt bill po *auftrag *rechnung *bestell *beleg commande facture pedido factura fatura
    fattura ordine factuur *заказ *накладн 订单 发票 注文 伝票 faktura zamówienie objednávka sipariş faktur
    pesanan hóa-đơn đơn-hàng számla comandă замовлення 주문""")
INVOICE = Words("""
    invoice inv bill document due overdue customer client debtor supplier vendor *rechnung *fallig facture
    echeance factura vencimiento fatura vencimento fattura scadenza factuur *контрагент 发票 請求 faktura
    faktur hóa-đơn számla splatnost vade jatuh-tempo cliente fournisseur proveedor fornecedor fornitore
    kontrahent""")
JOURNAL = Words("journal voucher entry je gl ledger *beleg asiento ecriture lancamento *проводк 凭证 仕訳")
BANKING = Words("""
    bank iban bic payee counterparty beneficiary sort-code value-date statement *buchungstag *wertstellung
    *verwendungszweck *empfanger *auftraggeber *auszug *valutadatum *buchungstext libelle releve extracto
    extrato historico movimiento tegenrekening *выписк 对方""")
CARD = Words("card cardholder cardmember merchant *karte carte tarjeta cartao 信用卡")
CARD_PAYMENT = Words("thank-you autopay payment-received card-payment directpay internet-payment 还款")
MEANS_OF_PAYMENT = Words("""
    card funding method tender payment pay mode terms *zahlungsart *karte carte paiement tarjeta pago cartao
    pagamento 方式""")
WAY = Words("method mode forma metodo medio meio moyen modalita *zahlungsart 方式")
ACCOUNT = Words("account acct *konto compte cuenta conta счет 账户")
HOLDER = Words("item product sku warehouse store *artikel producto produto товар 商品", ACCOUNT)
# What people most want their figures broken down by, and what they never do.
SUBJECT = Words("""
    category account customer client vendor supplier payee merchant counterparty product item department
    project region employee *kategorie *kunde categorie categoria cliente proveedor fornecedor producto
    produto produit *категори *контрагент товар 分类 类别 对方 客户 商品 部门 科目 kategoria kategori
    kategorie danh-mục ürün produk barang sản-phẩm khách-hàng pelanggan müşteri klient kontrahent dostawca
    fournisseur fornitore lieferant prodotto articolo artikel departamento département abteilung famille
    familia rubro 品目 勘定科目 取引先 거래처""")
INCIDENTAL = Words(
    "time-zone timezone *zeitzone fuseau zona-horaria created-by modified-by updated-by locale"
)
FROM_OR_TO = Words("from to sender recipient von an de a para van naar")
START = Words("start begin in from *beginn von kommen debut inicio entrada начало 开始 開始 出勤")
END = Words("end finish stop out to *ende bis gehen fin fim salida saida конец окончание 结束 終了 退勤")
COORDINATE = Words("latitude longitude lat lon lng")
WON = Words("won gewonnen gagne ganada ganado ganho")
TICKET = Words("ticket issue incident bug task assignee reporter priority severity resolution prioridad")
STATUS = Words("""
    status state stage outcome statut etat estado estatus situacao stato durum статус состояние 状态 狀態 状態
    ステータス 상태 situación stav trạng-thái tình-trạng durumu stare állapot tila стан *สถานะ الحالة""")
VERSION = Words("scenario version szenario escenario cenario сценарий 方案")
FREQUENCY = Words("""
    hourly daily weekly fortnightly biweekly monthly quarterly yearly annual annually salary salaried
    wochentlich monatlich jahrlich mensuel annuel semanal mensual mensal anual""")
MODE = Words("mode livemode environment env modus modo")
TRIAL = Words("test testmode sandbox demo")
PLACE_TOO = Words("state estado stato")
VOID = Words("""
    cancelled canceled void voided refunded returned rejected declined denied failed lost reverted storniert
    abgelehnt annule annulee rembourse cancelado cancelada anulado anulada annullato *отмен 取消 退款 作废
    关闭 失败 キャンセル anulowane anulowana zrušeno iptal batal dibatalkan đã-hủy hủy geannuleerd makulerad
    скасовано rechazado rejeitado annullata 취소 reversed""")
# A payment that was refunded did go through, and its refund has a row of its own.
UNDONE = Words("refunded returned rembourse 退款")
UNSETTLED = Words("""
    overdue past-due unpaid late open pending outstanding unresolved disputed awaiting offen uberfallig impaye
    impayee en-retard en-attente pendiente pendente vencido vencida atrasado abierta abierto aberto 逾期 未付
    未払 niezapłacona nieopłacona nezaplaceno obetald ödenmedi bekliyor gecikmiş belum chưa openstaand scaduta
    scaduto insoluto *просроч не-оплачен не-оплачено неоплачен 未収 未入金 미납""")
QUALIFIED = Words("not non nicht partially partly partial paid 未取消")
CURRENCY = Words("""
    currency currencies ccy curr cur *wahrung devise moneda divisa moeda valuta waluta mena munt валюта 币种
    货币 幣別 通貨 통화 para-birimi döviz mata-uang tiền-tệ loại-tiền valuutta pénznem monedă νόμισμα
    العملة""")
CURRENCY_CODE = Words(" ".join(FAMILIAR_CODES))
CONVERTED = Words("base bc lcy reporting converted functional home equivalent *hauswahrung")
ORIGINAL = Words("original foreign *fremd origine extranjera estrangeira 原币 外币")
UNIT = Words("""
    unit uom um unit-of-measure unit-of-measurement einheit mengeneinheit unite unidad unidade unita eenheid
    satuan birim ед единица 单位 単位 단위 und-med unid-med jednostka j-m jm jednotka mj enhet đơn-vị-tính đvt
    одиниця""")
UNIT_NAME = Words("""
    kg kilo g gr gram mg lb oz ton tonne l lt ltr litre liter ml gal gallon m cm mm km metre meter ft sqm
    sqft kwh mwh hr hour day pc pcs piece ea each unit box pack pkt bag case roll set pair dozen bottle
    carton pallet stk stuck un und unid ud uds pz pza cx pct caja caixa шт кг л м упак уп 个 件 台 箱 包
    瓶 套 吨 米 千克 公斤 個 本 枚""")
METRIC = Words("""
    metric measure indicator kpi variable series statistic kennzahl indicateur indicador показатель 指标
    指標""")
EVERYTHING = Words("all overall any world alle tous toutes tout todos todas tutti все 全部 全体 全国 전체")
TOTAL = Words("""
    total subtotal grand-total totale totaal totaux totales totais gesamt insgesamt summe toplam razem итого
    всего 合计 合計 总计 總計 小计 小計 합계 celkem totalt yhteensä összesen tổng tổng-cộng всього разом
    σύνολο""")
NOTHING = Words("none no nil without kein keine aucun ninguno")


def names_a_date(header: str) -> bool:
    """Payment date or Fecha de pago, but not Paid to date."""
    words = words_of(header)
    return "to" not in words and any(DATE.found_in(word) for word in (*words[:1], *words[-1:]))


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
    return (
        TOTAL.is_all_of(label) or EVERYTHING.is_all_of(label) or (1 < len(words) <= 4 and TOTAL.ends(label))
    )
