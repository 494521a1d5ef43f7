"""The senses in the language files that stand for something in a table. The rest are grammar."""

# A header with several of these is a figure of the first: Sales tax is a tax, and Unit cost a cost.
FIGURES = (
    "lateness", "gross-margin", "margin", "price", "dear", "variance", "tax", "fee", "discount", "refund",
    "shipping", "bonus", "overtime", "age", "rating", "budget", "hours", "stock", "quantity", "gross-profit",
    "profit", "loss", "owed", "paid", "received", "balance", "cogs", "cost", "salary", "actual", "revenue",
    "inflow", "outflow", "net", "selling", "earn", "spend", "buy", "amount",
)  # fmt: skip
RECORDS = frozenset({"record", "payment", "order", "invoice", "ticket"})
THINGS = frozenset({
    "customer", "supplier", "product", "rep", "employee", "manager", "company", "account", "project", "store",
    "warehouse",
})  # fmt: skip
ATTRIBUTES = frozenset({
    "department", "region", "country", "state", "city", "location", "category", "type", "segment", "channel",
    "brand", "status", "priority", "method", "role", "gender", "currency", "email", "description", "date",
})  # fmt: skip
EVENTS = frozenset({"created", "resolved", "shipped", "hired", "terminated", "due", "born", "paid"})
STATES = frozenset({
    "unpaid", "paid-late", "active", "overdue", "unresolved", "low-stock", "no-stock", "over-budget",
    "under-budget", "women", "men", "cancelled", "won",
})  # fmt: skip
NOUNS = frozenset(FIGURES) | RECORDS | THINGS | ATTRIBUTES | EVENTS | STATES | {"name", "code"}
