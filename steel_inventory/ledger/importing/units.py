"""The units of a book, by their words and by SAP's and UN/ECE's codes, and their worth in pieces."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing.words import plain, vocabulary

Measure = Literal["pieces", "boxes", "kg", "metres"]


@dataclass(frozen=True)
class Unit:
    measure: Measure
    factor: Decimal = Decimal(1)

    def __str__(self) -> str:
        if self == TONNES:
            return "tonnes"
        return self.measure if self.factor == 1 else f"{self.factor:f} {self.measure}"

    def pieces_in_one(self, article: Article) -> Decimal:
        if self.measure == "pieces":
            return self.factor
        column, value = {
            "boxes": ("pieces_per_box", article.pieces_per_box),
            "kg": ("weight of a piece", article.piece_kg),
            "metres": ("length_m", article.length_m),
        }[self.measure]
        if not value:
            raise InputError(f"{article.code} is in {self}, but the catalogue gives no {column}")
        exact = Decimal(str(value))
        return self.factor * exact if self.measure == "boxes" else self.factor / exact

    @property
    def is_counted(self) -> bool:
        """What is weighed or measured rounds to the nearest piece. What is counted must come out whole."""
        return self.measure in ("pieces", "boxes")


PIECES, TONNES = Unit("pieces"), Unit("kg", Decimal(1000))
CHOICES = ("pieces", "boxes", "kg", "tonnes", "metres")

_WORDS = {
    PIECES: "pc, pcs, pce, pces, piece, pieces, ea, each, no, nos, nr, unit, units, bar, bars, "
    "st, stk, stck, stück, stueck, stab, stäbe, un, und, unid, unidade, unidades, unidad, ud, uds, u, "
    "peça, peças, pza, pzas, pz, pzs, pieza, piezas, barra, barras, pezzi, szt, ks, stuk, stuks, шт, "
    "H87, C62, NAR, NMB",
    Unit("boxes"): "box, boxes, bx, carton, cartons, ctn, ctns, case, cases, kar, karton, kartons, krt, "
    "kiste, kisten, ki, cx, cxs, caixa, caixas, caja, cajas, cja, cjs, cajón, CT, CS, XBX, XCT, XCS",
    Unit(
        "kg"
    ): "kg, kgs, kilo, kilos, kilogram, kilograms, kilogramm, kilogramme, quilo, quilos, quilograma, "
    "quilogramas, kilogramo, kilogramos, кг, KGM",
    Unit("kg", Decimal("0.001")): "g, gram, grams, gramm, grama, gramas, gramo, gramos, GRM",
    TONNES: "t, to, tonne, tonnes, tonnen, tonelada, toneladas, metric ton, metric tons, TNE",
    Unit("metres"): "m, metre, metres, meter, meters, metro, metros, mtr, mtrs, lm, lfm, lfdm",
    Unit("metres", Decimal("0.01")): "cm, CMT",
    Unit("metres", Decimal("0.001")): "mm, MMT",
}
_UNITS = {word: unit for unit, words in _WORDS.items() for word in vocabulary(words)}
# Only the site knows what these are worth: MT is a tonne or a metre, and a ton has three sizes.
_OTHER_UNITS = vocabulary(
    "mt, mts, ton, tons, tn, cj, ml, lb, lbs, lbr, ft, l, lt, ltr, m2, m3, mtk, mtq, pal, pallet, pallets, "
    "palette, palete, pf, bundle, bundles, bdl, bnd, bund, bd, be, feixe, fx, fardo, atado, amarrado, "
    "roll, rolls, rol, rl, rolo, rollo, rolle, coil, pack, pak, pk, pct, pacote, paq, paquete, set, satz, "
    "kit, jg, pair, par, paar, pr, dozen, dz, dzn, bag, sack, saco, sc, cento, mil, milheiro"
)


def unit_of(word: str) -> Unit | None:
    return _UNITS.get(plain(word)) if "/" not in word else None


def is_a_unit_word(word: str) -> bool:
    return plain(word) in _UNITS or plain(word) in _OTHER_UNITS


def stated_unit(answer: str) -> Unit:
    """A person's answer, such as `kg` or `50 pieces`."""
    match = re.fullmatch(r"(?:([0-9]{1,9}(?:\.[0-9]{1,12})?) ?)?(\D+)", answer)
    unit = match and unit_of(match[2])
    if not match or not unit or not Decimal(match[1] or 1):
        raise InputError(f"'{answer}' is not one of {', '.join(CHOICES)}, or a multiple such as '50 pieces'")
    return Unit(unit.measure, unit.factor * Decimal(match[1] or 1))
