from pathlib import Path

SIM_AGV = Path(__file__).parents[2] / "config/sim_agv.yaml"
