"""Simulated rigs in processes of their own, for long runs and benchmarks."""

import os
from contextlib import closing, contextmanager

import psutil

from steel_inventory.rigs.setup.graph import rig_nodes
from support.ros import ROOT, Domain, unused_domain_id


@contextmanager
def domain(folder, profile="fastdds_udp_localhost.xml"):
    """By default with the profile that launch gives a rig in one process."""
    os.environ |= {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(ROOT / "config" / profile),
        "ROS_LOG_DIR": str(folder),
    }
    with unused_domain_id() as domain_id, closing(Domain(domain_id, folder / "nodes.log")) as ros:
        yield ros


def start_rig(ros, folder, settings):
    (folder / "rig.yaml").write_text(f"{settings}\ndata_folder: {folder}\n")
    nodes = {node.name: node for node in rig_nodes(folder / "rig.yaml")}
    ros.nodes.start(nodes.values())
    return nodes


def processes(ros):
    """The product's own, with the cameras' drivers. The simulator stands for hardware."""
    found = {
        name: psutil.Process(each.pid) for name, each in ros.nodes.running.items() if name != "simulator"
    }
    return found | {f"{name}/{child.pid}": child for name, each in found.items() for child in each.children()}


def memory_mb(ros):
    return sum(process.memory_full_info().pss for process in processes(ros).values()) / 1e6
