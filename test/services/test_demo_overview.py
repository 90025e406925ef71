import cv2
import numpy as np

from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services.demo_report import save_overview, start_stock_take
from support.warehouse import Warehouse, now_in_hours


def test_only_a_caption_whose_line_is_final_is_green(tmp_path):
    site = Warehouse(Ledger(tmp_path / "practice.db"), catalogue=None)
    start_stock_take(site.ledger, b"location,item,quantity\nA,NUT-64,80\nB,NUT-64,40")
    for location in "AB":
        site.sweep(location, now_in_hours(), 78, "estimated", "nut", between=(70, 86))
    assert [line.final for line in site.lines("Demo")] == [True, False]

    overview = cv2.imread(str(save_overview(site.ledger, tmp_path, "AB"))).astype(int)
    green_over_red = [(tile[..., 1] - tile[..., 2]).max() for tile in np.hsplit(overview, 4)[:2]]
    assert [lead > 50 for lead in green_over_red] == [True, False]
