"""The database itself notes where records are added and corrected, whichever program writes them."""

import sqlalchemy as sa
from alembic import op

_NEW = ("NEW.location", "NEW.to_location")
_PLACES = {"INSERT": _NEW, "UPDATE": (*_NEW, "OLD.location", "OLD.to_location")}


def upgrade() -> None:
    op.create_table(
        "touched_locations",
        sa.Column("mark", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("location", sa.Text, primary_key=True),
    )
    for change, places in _PLACES.items():
        name, each_place = f"touch_on_{change}", " UNION ".join(f"SELECT {at} AS place" for at in places)
        note = f"INSERT INTO touched_locations SELECT {{}}, place FROM ({each_place}) AS p WHERE place <> ''"
        trigger = f"CREATE TRIGGER {name} AFTER {change} ON entries FOR EACH ROW"
        if op.get_bind().dialect.name == "sqlite":
            next_mark = "(SELECT coalesce(max(mark), 0) + 1 FROM touched_locations)"
            op.execute(f"{trigger} BEGIN {note.format(next_mark)}; END")
        else:
            body = f"BEGIN {note.format('txid_current()')} ON CONFLICT DO NOTHING; RETURN NULL; END"
            op.execute(f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
            op.execute(f"{trigger} EXECUTE FUNCTION {name}()")
