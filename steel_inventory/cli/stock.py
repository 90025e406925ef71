"""`stock`: the books, manual entries, reviews and stock-takes. Only the command that runs is loaded."""

from cyclopts import App

_COMMANDS = {
    "list": "stock_list:list_stock",
    "import": "stock_books:import_book",
    "catalogue": "stock_books:catalogue",
    "locations": "stock_books:locations",
    "books": "stock_books:list_books",
    "withdraw": "stock_books:withdraw",
    "count": "stock_records:count",
    "receipt": "stock_records:receipt",
    "issue": "stock_records:issue",
    "move": "stock_records:move",
    "reviews": "stock_records:reviews",
    "history": "stock_records:history",
    "show": "stock_records:show",
    "settle": "stock_records:settle",
    "photos": "stock_records:photos",
    "start": "stock_takes:start",
    "change": "stock_takes:change",
    "cancel": "stock_takes:cancel",
    "time-zone": "stock_takes:time_zone",
    "takes": "stock_takes:takes",
    "differences": "stock_takes:differences",
    "queue": "stock_takes:queue",
    "left-out": "stock_takes:left_out",
    "export": "stock_takes:export",
    "sign": "stock_takes:sign",
    "postings": "stock_postings:write_postings",
    "report": "stock_postings:report",
    "work": "work:work",
    "revisit": "work:revisit",
    "work-settings": "work:work_settings",
    "cycle-schedule": "work:cycle_schedule",
    "cycle-count": "work:cycle_count",
}

stock = App(name="stock")
for name, function in _COMMANDS.items():
    stock.command(f"steel_inventory.cli.{function}", name=name)
