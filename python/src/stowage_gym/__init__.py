"""Gymnasium environments in which an agent places tasks on nodes. The Stowage engine does all the scheduling."""

import gymnasium

from stowage_gym.engine import StowageError
from stowage_gym.envs import PlacementEnv, PlacementVectorEnv

__all__ = ["PlacementEnv", "PlacementVectorEnv", "StowageError"]

gymnasium.register(
    "Stowage/Placement-v0",
    entry_point="stowage_gym:PlacementEnv",
    vector_entry_point="stowage_gym:PlacementVectorEnv",
)
