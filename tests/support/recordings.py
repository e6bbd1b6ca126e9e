"""Logs in binary formats, made for tests and benchmarks."""

import struct
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ULOG_TYPES = {"u8": "uint64_t", "i4": "int32_t", "f4": "float", "f8": "double", "b1": "bool", "S1": "char"}
ROS_TYPE = "rig/msg/Drive"
ROS_DEFINITION = "int8 LIMIT=3\nfloat32 speed\nbool brake\nstring mode\nfloat64[] wheels\n"


def ulog_bytes(topics: Iterable[tuple[str, int, NDArray]], opened: int = 0) -> bytes:
    """Each topic is its name, its instance, and a structured array with a `timestamp`. Topics follow one another."""

    def message(kind: bytes, content: bytes) -> bytes:
        return struct.pack("<Hc", len(content), kind) + content

    formats, subscriptions, data = [], [], []
    for number, (name, instance, rows) in enumerate(topics):
        fields = (
            f"{ULOG_TYPES[kind.base.str[1:]]}{f'[{kind.shape[0]}]' if kind.shape else ''} {field};"
            for field, (kind, _) in dict[str, Any](rows.dtype.fields or {}).items()
        )
        formats.append(message(b"F", f"{name}:{''.join(fields)}".encode()))
        subscriptions.append(message(b"A", struct.pack("<BH", instance, number) + name.encode()))
        framed = np.zeros(len(rows), [("size", "<u2"), ("kind", "S1"), ("topic", "<u2"), ("fields", rows.dtype)])
        framed["size"], framed["kind"], framed["topic"], framed["fields"] = rows.itemsize + 2, b"D", number, rows
        data.append(framed.tobytes())
    header = b"ULog\x01\x12\x35\x01" + struct.pack("<Q", opened) + message(b"B", bytes(40))
    return b"".join([header, *formats, *subscriptions, *data])


def topic_rows(stamps: Any, **fields: Any) -> NDArray:
    arrays = {"timestamp": np.asarray(stamps, np.uint64)} | {name: np.asarray(own) for name, own in fields.items()}
    rows = np.zeros(len(arrays["timestamp"]), [(name, own.dtype, own.shape[1:]) for name, own in arrays.items()])
    for name, own in arrays.items():
        rows[name] = own
    return rows


def write_bag(path: Path, kind: str, messages: Iterable[tuple[str, int, tuple]], compression: str = "") -> Path:
    """`kind` is bag, db3 or mcap, and a message its topic, its time, and the fields of `ROS_DEFINITION`."""
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(ROS_DEFINITION, ROS_TYPE))
    writer: Any
    if kind == "bag":
        writer, serialize = rosbag1.Writer(path := path.with_suffix(".bag")), store.serialize_ros1
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
        writer, serialize = rosbag2.Writer(path, version=9, storage_plugin=plugin), store.serialize_cdr
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections: dict[str, Any] = {}
        for topic, time, fields in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, ROS_TYPE, typestore=store)
            writer.write(connections[topic], time, serialize(store.types[ROS_TYPE](*fields), ROS_TYPE))
    return path


def write_mat_73(path: Path, variables: Mapping[str, Any]) -> Path:
    """As MATLAB lays it out: transposed, with classes in attributes, behind a header of 512 bytes."""
    import h5py

    def write(group: Any, members: Mapping[str, Any]) -> None:
        for name, value in members.items():
            if isinstance(value, Mapping):
                write(item := group.create_group(name), value)
                kind = "struct"
            elif isinstance(value, str):
                item, kind = group.create_dataset(name, data=np.array([[ord(c)] for c in value], "u2")), "char"
            else:
                array = np.asarray(value, float)
                item, kind = group.create_dataset(name, data=array.reshape(len(array), -1).T), "double"
            item.attrs["MATLAB_class"] = np.bytes_(kind)

    with h5py.File(path, "w", userblock_size=512) as file:
        write(file, variables)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    return path


def write_modelica(
    path: Path, variables: Mapping[str, tuple[int, int, str]], parameters: Any, rows: Any, is_transposed: bool = True
) -> Path:
    """Each variable has its matrix, its signed column and its description."""
    from scipy.io import savemat

    def letters(texts: Iterable[str]) -> NDArray:
        texts = list(texts)
        return np.array([list(text.ljust(max(map(len, texts)))) for text in texts])

    matrices = {
        "name": letters(variables),
        "description": letters(description for *_, description in variables.values()),
        "dataInfo": np.array([[matrix, column, 0, -1] for matrix, column, _ in variables.values()], np.int32),
        "data_1": np.array([parameters, parameters], float),
        "data_2": np.asarray(rows),
    }
    kind = letters(["Atrajectory", "1.1", "", "binTrans" if is_transposed else "binNormal"])
    savemat(
        path,
        {"Aclass": kind} | {name: own.T.copy() if is_transposed else own for name, own in matrices.items()},
        format="4",
    )
    return path
