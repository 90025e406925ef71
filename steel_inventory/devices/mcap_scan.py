"""Reading an MCAP file from its start, for one without an index, as after a power cut.

The mcap library drops a chunk that is cut off, although most of its messages are whole.
"""

import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import IO

import lz4.frame  # type: ignore[import-untyped]
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Message, Schema

MAGIC = b"\x89MCAP0\r\n"
_RECORD_HEADER = struct.Struct("<BQ")  # opcode, length
_CHUNK_HEADER = struct.Struct("<16xQII")  # unpacked size, checksum, length of the compression's name
_MAX_RECORD_BYTES = 2**31


def whole_messages(path: Path) -> Iterator[tuple[str, str, bytes]]:
    """Topic, type and data of each message before the first thing that is cut off."""
    types: dict[int, str] = {}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        if not MAGIC.startswith(file.read(len(MAGIC))):
            raise ValueError(f"{path.name} is no MCAP file")
        for opcode, body in _whole_records(file, path.stat().st_size):
            fields = ReadDataStream(BytesIO(body))
            if opcode == Opcode.SCHEMA:
                schema = Schema.read(fields)
                types[schema.id] = schema.name
            elif opcode == Opcode.CHANNEL:
                channel = Channel.read(fields)
                channels[channel.id] = channel
            elif opcode == Opcode.MESSAGE:
                message = Message.read(fields, len(body))
                channel = channels[message.channel_id]
                yield channel.topic, types.get(channel.schema_id, ""), message.data


def unpacked_zstd(packed: bytes, max_bytes: int) -> bytes:
    """As much of it as is there."""
    unpacked = BytesIO()
    for part in zstandard.ZstdDecompressor().read_to_iter(packed):
        unpacked.write(part)
        if unpacked.tell() > max_bytes:
            raise ValueError(f"a record unpacks to more than {max_bytes} bytes")
    return unpacked.getvalue()


def _whole_records(stream: IO[bytes], stream_bytes: int) -> Iterator[tuple[int, bytes]]:
    """A record is whole once the next has begun: a file system may fill what it never wrote with zeros."""
    header = stream.read(_RECORD_HEADER.size)
    while len(header) == _RECORD_HEADER.size and header[0] not in (0, Opcode.DATA_END):
        opcode, length = _RECORD_HEADER.unpack(header)
        if length > _MAX_RECORD_BYTES:
            raise ValueError(f"a record claims {length} bytes")
        body = stream.read(min(length, stream_bytes))
        header = stream.read(_RECORD_HEADER.size)
        is_whole = len(body) == length and not header.startswith(b"\0")
        if opcode == Opcode.CHUNK:
            content = _chunk_content(body, is_whole)
            yield from _whole_records(BytesIO(content), len(content))
        elif is_whole:
            yield opcode, body


def _chunk_content(body: bytes, is_whole: bool) -> bytes:
    if len(body) < _CHUNK_HEADER.size:
        return b""
    size, checksum, name_length = _CHUNK_HEADER.unpack_from(body)
    name_end = _CHUNK_HEADER.size + name_length
    compression, content = body[_CHUNK_HEADER.size : name_end], body[name_end + 8 :]
    if not is_whole:
        content = content.rstrip(b"\0")
    limit = min(size, _MAX_RECORD_BYTES)
    if compression == b"zstd":
        content = unpacked_zstd(content, limit)
    elif compression == b"lz4":
        content = lz4.frame.LZ4FrameDecompressor().decompress(content, limit)
    if is_whole and checksum not in (0, zlib.crc32(content)):
        raise ValueError("a chunk's checksum is wrong")
    return content
