"""The headers that warehouse systems write: English, Portuguese, Spanish, German and SAP's field names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from steel_inventory.ledger.importing.units import is_a_unit_word
from steel_inventory.ledger.importing.words import plain, vocabulary, words_of

_LINKING_WORDS = vocabulary("of, the, de, do, da, del, der, des, em, en, in")
_BRACKETS = re.compile(r"(.+?) ?[(\[]([^()\[\]]+)[)\]]")


def _spelling(header: str) -> str:
    return "".join(word for word in words_of(header) if word not in _LINKING_WORDS)


def headers(between_commas: str) -> frozenset[str]:
    return frozenset(_spelling(header) for header in between_commas.split(","))


@dataclass(frozen=True)
class Layout:
    """For each role, its headers in ranks. A column of a later rank is taken only if there is no other."""

    ranks: Mapping[str, Sequence[frozenset[str]]]
    required: tuple[str, ...]

    def rank(self, role: str, header: str) -> int | None:
        spellings = _spellings(header)
        return next((rank for rank, known in enumerate(self.ranks[role]) if spellings & known), None)

    def roles_among(self, line: Sequence[str]) -> set[str]:
        return {role for role in self.ranks for header in line if self.rank(role, header) is not None}


def is_among(header: str, known: frozenset[str]) -> bool:
    return bool(_spellings(header) & known)


@lru_cache(maxsize=4096)
def _spellings(header: str) -> frozenset[str]:
    return frozenset({_spelling(header), _spelling(split_unit(header)[0])} - {""})


def split_unit(header: str) -> tuple[str, str]:
    """`Quantity (kg)`, `Menge in kg` and `qty_kg` each give their name and `kg`."""
    if match := _BRACKETS.fullmatch(header):
        return match[1], re.sub("(?i)^(in|em|en) ", "", match[2].strip())
    name, last = re.split(r"[\s_/,-]+(?=[^\s_/,-]+$)|^(?=[^\s_/,-]*$)|$", header, maxsplit=1)
    is_a_numbering = plain(last) in ("no", "nr")
    return (name, last) if is_a_unit_word(last) and not is_a_numbering else (header, "")


def mentions(header: str, words: frozenset[str]) -> bool:
    """Whether a word of the header is one of these, or a compound such as `Nettogewicht` holds one."""
    return not words.isdisjoint(words_of(header)) or any(
        len(word) > 4 and word in plain(header) for word in words
    )


BINS = headers(
    "location, loc, location code, location id, location no, location name, bin, bin code, bin no, "
    "bin number, bin id, bin location, storage bin, stor. bin, stge bin, locator, slot, localização, "
    "endereço, endereço de estoque, endereçamento, posição, posição no depósito, pos. depósito, locação, "
    "ubicación, localización, código de ubicación, cód. ubicación, posición de almacén, Lagerplatz, "
    "Lagerplatzcode, Lagerfach, Stellplatz, Platz, Fach, LGPLA, LGPBE, emplacement, ubicazione"
)
STORES = headers(
    "storage location, stor. location, stor. loc, SLoc, warehouse, warehouse code, whse, store, "
    "subinventory, local, local de estoque, depósito, armazém, almoxarifado, almacén, bodega, Lagerort, "
    "Lagerortcode, LOrt, Lager, LGORT"
)
SITES = headers(
    "plant, plnt, site, centro, filial, planta, Werk, WERKS, LGNUM, LGTYP, storage type, Lagertyp"
)
CODES = headers(
    "item, code, item code, item no, item number, item id, sku, article, article no, article number, "
    "article code, material, material no, material number, material code, part no, part number, "
    "product code, product id, product no, stock code, código, cód, código do item, cód. item, "
    "código do material, cód. material, código do produto, cód. produto, "
    "código do artigo, artículo, código de artículo, cód. artículo, nº artículo, "
    "código de producto, cód. producto, nº material, Artikel, Artikelnummer, Artikelnr, Art.-Nr, "
    "Artikelcode, Materialnummer, Materialnr, Mat.-Nr, Teilenummer, Sachnummer, MATNR, code article, "
    "articolo, codice"
)
_CODES_OR_NAMES = headers("part, product, produto, artigo, referência, producto, clave")
BATCHES = headers(
    "batch, batch no, batch number, lot, lot no, lot number, heat, heat no, lote, corrida, colada, Charge, "
    "CHARG"
)
_ON_HAND = headers(
    "quantity, qty, on hand, qty on hand, quantity on hand, on hand qty, on hand quantity, stock, "
    "stock qty, stock quantity, stock on hand, total stock, total quantity, total qty, book quantity, "
    "book qty, book stock, balance, balance qty, actual qty, closing stock, closing qty, "
    "physical inventory, quantidade, qtd, qtde, qte, quant, saldo, saldo atual, estoque, estoque atual, "
    "estoque total, saldo em estoque, quantidade em estoque, qtd em estoque, cantidad, cant, ctd, "
    "existencia, existencias, stock actual, stock total, cantidad en stock, Menge, Bestand, Lagerbestand, "
    "Gesamtbestand, Buchbestand, Bestandsmenge, Istbestand, Sollbestand, GESME, quantité, quantità"
)
_AVAILABLE = headers(
    "available, available stock, available qty, available quantity, avail. stock, qty available, "
    "unrestricted, unrestricted use, unrestricted stock, disponível, estoque disponível, saldo disponível, "
    "utilização livre, disponible, stock disponible, cantidad disponible, libre utilización, verfügbar, "
    "verfügbarer Bestand, verf. Bestand, frei verwendbar, VERME, LABST, CLABS"
)
_NAMED_BY_ITS_UNIT = headers(
    "pieces, pcs, units, boxes, cartons, peças, unidades, caixas, piezas, cajas, Stück, Stückzahl, Anzahl, "
    "Kartons, kg, tonnes, toneladas, Tonnen, metres, meters, metros"
)
HELD_BACK = headers(
    "blocked, blocked stock, quality inspection, in quality insp, bloqueado, controle de qualidade, "
    "control de calidad, gesperrt, Qualitätsprüfung, SPEME, INSME"
)
QUANTITY_UNITS = headers(
    "base unit, base unit of measure, base uom, stock uom, stock unit, stocking unit, inventory unit, "
    "quantity unit, qty unit, BUn, UMB, UM básica, unidade de medida básica, unidad de medida base, BME, "
    "Basismengeneinheit, Basis-ME, Mengeneinheit, MEINS"
)
_ANY_UNITS = headers(
    "unit, units, uom, u/m, unit of measure, unit of measure code, unit code, measure, unidade, unid, un, "
    "und, unidade de medida, unid. medida, un. medida, medida, unidad, unidad de medida, ud, udm, Einheit, "
    "Einh, ME, Maßeinheit, Einheitencode, unité, unità, eenheid, enhet, jednostka, j.m., jednotka, MJ, "
    "birim, ед. изм."
)
WEIGHTS = vocabulary("weight, wt, wun, gewicht, peso, poids, gewei, ntgew, brgew, mass, masse")
# Words of a header that speaks of something other than the quantity, and so has another unit.
OTHER_MEASURES = WEIGHTS | vocabulary(
    "volume, volumen, vol, vun, voleh, length, länge, comprimento, longitud, largo, size, diameter, "
    "durchmesser, diâmetro, bitola, dimension, price, preis, preço, precio, cost, custo, costo, purchase, "
    "purchasing, order, sales, compra, venda, venta, bestell, verkauf, bstme, vrkme, alternative, alt, "
    "altme"
)
UNIT_HINTS = vocabulary("unit, uom, um, einheit, unidad, unid, medida, jedn, jednostka, measure")
BIN_HINTS = vocabulary(
    "bin, rack, shelf, bay, slot, platz, fach, regal, ender, ubic, ubicac, posic, pos, estante, box"
)
DESCRIPTIONS = headers(
    "description, item description, material description, name, item name, descrição, descripción, "
    "denominación, Beschreibung, Bezeichnung, Materialkurztext, Kurztext, texto breve de material, MAKTX"
)
REMARKS = headers(
    "note, notes, remark, remarks, comment, comments, text, status, state, type, grade, class, category, "
    "group, zone, owner, by, user, checked, ok, currency, curr, crcy, moeda, moneda, Währung, WAERS, obs, "
    "observação, observaciones, estado, situação, Bemerkung, abc"
)

BOOK = Layout(
    {
        "location": (BINS, STORES),
        "item": (CODES, _CODES_OR_NAMES),
        "quantity": (_ON_HAND, _AVAILABLE, _NAMED_BY_ITS_UNIT),
        "unit": (QUANTITY_UNITS, _ANY_UNITS),
        "store": (),
    },
    required=("location", "item", "quantity"),
)
CATALOGUE = Layout(
    {
        "code": (CODES - {"item"}, _CODES_OR_NAMES),
        "item": (headers("item, looks like"),),
        "description": (DESCRIPTIONS,),
        "shape": (headers("shape, forma, formato, Form"),),
        "size_mm": (headers("size, diameter, diâmetro, bitola, Durchmesser"),),
        "length_m": (headers("length, comprimento, longitud, largo, Länge"),),
        "kg_per_piece": (
            headers("kg_per_piece, kg/pc, kg/piece, kg por peça, kg por pieza, kg pro Stück, kg/Stück"),
            headers("weight per piece, piece weight, unit weight, peso unitário, Stückgewicht"),
        ),
        "pieces_per_box": (
            headers("pieces_per_box, pcs per box, peças por caixa, piezas por caja, Stück pro Karton"),
        ),
        "pieces_per_passage": (headers("pieces_per_passage"),),
        "tolerance_percent": (headers("tolerance_percent, tolerance, tolerância, Toleranz"),),
        "barcodes": (headers("barcodes, barcode, ean, gtin, EAN11, EAN/UPC, código de barras, Strichcode"),),
    },
    required=("code", "item"),
)
LOCATION_LIST = Layout(
    {
        "location": (BINS, STORES | headers("code, name, código")),
        "zone": (headers("zone, area, zona, setor, sector, Bereich, Lagerbereich, storage section, LGBER"),),
        "x_m": (headers("x, map x, position x, pos x"),),
        "y_m": (headers("y, map y, position y, pos y"),),
        "heading_deg": (
            headers("heading, heading deg, heading rad, yaw, yaw deg, yaw rad, theta, Ausrichtung"),
        ),
        "shelf_height_m": (headers("shelf height, z, map z, position z, pos z"),),
        "label": (
            headers("label, barcode, location barcode, label text, qr code, etiqueta, Etikett, Strichcode"),
        ),
    },
    required=("location",),
)
